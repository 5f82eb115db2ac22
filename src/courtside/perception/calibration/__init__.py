"""Where the court lies in the picture."""
