"""Fitting models: the shared loop, checkpoints and each model's task."""
