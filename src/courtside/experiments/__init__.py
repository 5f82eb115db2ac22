"""Comparisons between models: what is declared, what is run, and the tables that come of it."""
