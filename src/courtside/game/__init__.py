"""Pure functions from what was seen in a game's videos to its plays, score and box score."""
