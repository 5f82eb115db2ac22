"""Fetching and checking pretrained weights."""
