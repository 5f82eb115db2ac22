"""The narrator that reads only positions, and so can learn from simulated games."""
