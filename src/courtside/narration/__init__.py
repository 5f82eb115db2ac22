"""The shipped narrator: it decides the facts of each play from positions, and then words them."""
