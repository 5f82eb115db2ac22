"""Finding the hoops, and seeing what the ball does at the one in play."""
