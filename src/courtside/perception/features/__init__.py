"""Image features of regions and clips."""
