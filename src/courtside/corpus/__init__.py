"""Finding videos, and reading annotations, splits and vocabularies."""
