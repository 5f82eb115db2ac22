"""Joints of players, and the skeleton descriptors made from them."""
