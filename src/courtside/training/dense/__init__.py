"""Training and running the dense captioner."""
