"""People, teams, the rim and possession through a camera shot."""
