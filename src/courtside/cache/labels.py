"""What the integers in the caches mean."""

from enum import IntEnum


class Kind(IntEnum):
    """What a box holds. In `entities.h5`, `role` uses the first three."""

    EMPTY = 0
    PLAYER = 1
    REFEREE = 2
    BALL = 3
    RIM = 4


class MapClass(IntEnum):
    """The four classes of the probability map (Yu et al., section 3.1)."""

    BACKGROUND = 0
    TEAM_0 = 1
    TEAM_1 = 2
    BALL = 3


NONE = -1
"""No team, no track, no holder or no slot."""

JOINTS = (
    "nose", "left_eye", "right_eye", "left_ear", "right_ear",
    "left_shoulder", "right_shoulder", "left_elbow", "right_elbow", "left_wrist", "right_wrist",
    "left_hip", "right_hip", "left_knee", "right_knee", "left_ankle", "right_ankle",
)  # fmt: skip
OTHER_SIDE = [0, *(joint + (1 if joint % 2 else -1) for joint in range(1, len(JOINTS)))]
"""After the nose, COCO's joints come in pairs of left and right."""
DESCRIPTOR_VALUES = ("x", "y", "cx", "cy", "dx", "dy", "bx", "by", "p", "f")
PLAYERS = 10
"""Players per frame in descriptors and regions."""
