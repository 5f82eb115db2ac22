"""Fitting the court detector's head to labelled boxes."""
