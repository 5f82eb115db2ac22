"""What perception knows about one camera shot, or a stretch of one."""

from dataclasses import dataclass, replace

import numpy as np

from courtside.cache.labels import OTHER_SIDE
from courtside.cache.records import Entities


@dataclass(frozen=True)
class Scene:
    entities: Entities
    skeletons: np.ndarray
    """(T, 10, 17, 10), as in `descriptors.h5`. There may be none."""
    slot: np.ndarray
    """(T, 10): each skeleton's slot in `entities`."""
    camera: np.ndarray
    """(T, 2): the velocity of the background in the middle of the picture."""
    aspect: float
    fps: float

    def __len__(self) -> int:
        return len(self.camera)

    def __getitem__(self, samples: slice) -> "Scene":
        parts = ("entities", "skeletons", "slot", "camera")
        return replace(self, **{name: getattr(self, name)[samples] for name in parts})

    def mirrored(self) -> "Scene":
        entities = self.entities
        boxes = entities.boxes[..., [2, 1, 0, 3]] * [-1, 1, -1, 1] + [1, 0, 1, 0]
        boxes *= entities.boxes.any(-1, keepdims=True)
        joint, centre, flow, ball, rest = np.split(self.skeletons[:, :, OTHER_SIDE], 5, -1)
        values = _mirrored(joint), _mirrored(centre), flow * [-1, 1], _mirrored(ball), rest
        return replace(
            self,
            entities=replace(
                entities, boxes=boxes, ball=_mirrored(entities.ball), rim=_mirrored(entities.rim)
            ),
            skeletons=np.concatenate(values, -1),
            camera=self.camera * [-1, 1],
        )


def _mirrored(points: np.ndarray) -> np.ndarray:
    # Zero stands for what is missing, and must stay zero.
    return (points * [-1, 1] + [1, 0]) * points.any(-1, keepdims=True)
