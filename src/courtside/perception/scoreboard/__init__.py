"""Reading the score, the period and the clock from a broadcast's graphic."""
