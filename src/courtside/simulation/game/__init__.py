"""Whole games without pictures, as perception would report them: the narrator's pretraining."""
