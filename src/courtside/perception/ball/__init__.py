"""The ball's path through a camera shot."""
