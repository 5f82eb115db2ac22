"""Checking and correcting a run's plays in a browser."""
