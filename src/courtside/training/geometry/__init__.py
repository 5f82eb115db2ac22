"""Training and running the geometry narrator."""
