"""The court detector: small heads on a ResNet-18, and two networks for the ball."""
