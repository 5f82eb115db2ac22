"""How the head's output grid stands for boxes. Shared by training and inference."""

from courtside.cache.labels import Kind

STRIDE = 8
KINDS = (Kind.PLAYER, Kind.REFEREE, Kind.BALL, Kind.RIM)
"""The order of the heat maps."""

BOX_SET = {Kind.PLAYER: 0, Kind.REFEREE: 0, Kind.BALL: 1, Kind.RIM: 2}
"""A held ball shares a cell with its player, so people, balls and rims each have their own box."""

TYPICAL_SIZE = ((56.0, 120.0), (17.0, 17.0), (32.0, 13.0))
"""Per box set, in pixels. A cell holds (dx, dy) in cells and the log of the size over this."""
