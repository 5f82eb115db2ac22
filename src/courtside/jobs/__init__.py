"""Running stages as jobs: in warm workers, with the resources that they were measured to need."""
