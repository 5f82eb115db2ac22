"""One module per workflow rule: read files, compute, write one file."""
