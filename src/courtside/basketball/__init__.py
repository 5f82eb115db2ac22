"""The records of a game: actions, plays, teams and players."""
