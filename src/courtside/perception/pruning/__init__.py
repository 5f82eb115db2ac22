"""Making a trained network thinner, so that it gives nearly the same outputs for less work."""
