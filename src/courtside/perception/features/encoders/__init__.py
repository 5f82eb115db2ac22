"""Networks that turn a video's pictures into one vector for each clip."""
