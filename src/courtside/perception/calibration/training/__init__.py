"""Training and checking the line finder."""
