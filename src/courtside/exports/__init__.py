"""Plays and tracks in the formats of other tools."""
