"""Training the rim finder and the hoop judge."""
