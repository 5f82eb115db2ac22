"""What each cache holds.

A record is either one sample, or many with time as the first axis of every field. The axes named
here leave time out. Positions are fractions of the upright picture; motion is per second.
"""

from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike


def column(dtype: DTypeLike, axes: str = "", units: str = "", *, bits: int | None = None) -> Any:
    """With `bits`, values keep only so many significant bits. Noise below them never packs."""
    return field(metadata={"dtype": dtype, "axes": axes, "units": units, "bits": bits})


@dataclass(frozen=True)
class Record:
    def __getitem__(self, samples: int | slice | np.ndarray) -> Self:
        return type(self)(*(getattr(self, column.name)[samples] for column in fields(self)))

    def __len__(self) -> int:
        return len(getattr(self, fields(self)[0].name))


@dataclass(frozen=True)
class Frames(Record):
    source_frame: np.ndarray = column(np.int64, units="decoded frames from the first")
    source_time: np.ndarray = column(np.float64, units="s")
    shot: np.ndarray = column(np.int32, units="camera cuts so far")


@dataclass(frozen=True)
class Stamps(Record):
    """Stored beside `Frames` if the video is sound and its stamps rise, and so name frames."""

    source_stamp: np.ndarray = column(np.int64, units="ticks of the video's clock")


@dataclass(frozen=True)
class Breaks(Record):
    is_break: np.ndarray = column(bool, units="far from any view of the court, and so not searched")


@dataclass(frozen=True)
class Detections(Record):
    boxes: np.ndarray = column(np.float32, "box xyxy", "fraction")
    kind: np.ndarray = column(np.uint8, "box", "0 empty, 1 player, 2 referee, 3 ball, 4 rim")
    score: np.ndarray = column(np.float32, "box", "probability")
    kit: np.ndarray = column(np.float32, "box Lab", "CIELAB")


@dataclass(frozen=True)
class ClassMap(Record):
    """Stored beside `Detections`. Classes: background, team 0, team 1, ball."""

    class_map: np.ndarray = column(np.uint8, "row column class", "probability x 255")


@dataclass(frozen=True)
class CameraMotion(Record):
    """The background's velocity at (x, y) is `camera_affine @ (x, y, 1)`."""

    camera: np.ndarray = column(np.float32, "xy", "fraction/s")
    camera_affine: np.ndarray = column(np.float32, "xy xy1", "fraction/s")


@dataclass(frozen=True)
class FlowField(Record):
    """Stored beside `CameraMotion`, which is already subtracted from it."""

    field: np.ndarray = column(np.float16, "row column xy", "fraction/s")


@dataclass(frozen=True)
class MotionBlobs(Record):
    """Stored beside `CameraMotion`: ball-sized spots that move against the background."""

    specks: np.ndarray = column(
        np.float32, "speck xys", "fraction, fraction, strength (0 if empty)"
    )


@dataclass(frozen=True)
class RimCandidates(Record):
    """The surest first. A ring's width is a fraction of the picture's."""

    looked: np.ndarray = column(bool, units="rims were sought in this sample")
    rings: np.ndarray = column(np.float32, "ring xyw", "fraction")
    ring_score: np.ndarray = column(np.float32, "ring", "probability, 0 if empty")


@dataclass(frozen=True)
class Entities(Record):
    boxes: np.ndarray = column(np.float32, "slot xyxy", "fraction")
    score: np.ndarray = column(np.float32, "slot", "probability")
    track: np.ndarray = column(np.int32, "slot", "id, -1 if empty")
    role: np.ndarray = column(np.uint8, "slot", "0 empty, 1 player, 2 referee")
    team: np.ndarray = column(np.int8, "slot", "-1 none, 0 lighter kit, 1 darker kit")
    ball: np.ndarray = column(np.float32, "xy", "fraction")
    ball_seen: np.ndarray = column(bool)
    ball_filled: np.ndarray = column(bool)
    rim: np.ndarray = column(np.float32, "xy", "fraction")
    rim_seen: np.ndarray = column(bool)
    holder: np.ndarray = column(np.int16, units="slot, -1 if none")
    attacking: np.ndarray = column(np.int8, units="team, -1 if unknown")


@dataclass(frozen=True)
class Hoops(Record):
    """Stored beside `Entities`: the hoop in play, and the next likeliest in view."""

    hoop_ring: np.ndarray = column(np.float32, "hoop xyw", "fraction")
    hoop_score: np.ndarray = column(np.float32, "hoop", "probability, 0 if empty")
    hoop_track: np.ndarray = column(np.int32, "hoop", "id within the camera shot, -1 if empty")


@dataclass(frozen=True)
class HoopEvents(Record):
    """The highest odds of the frames round each sample. They are 0 where it is not watched."""

    watched: np.ndarray = column(bool, units="the hoop is in view")
    arrival: np.ndarray = column(np.float32, units="log-odds that a shot reaches it", bits=10)
    basket: np.ndarray = column(np.float32, units="log-odds that the ball goes in", bits=10)


@dataclass(frozen=True)
class Calibration(Record):
    """For the court that fits best. x runs from the left baseline, and y from the far sideline."""

    homography: np.ndarray = column(np.float32, "xy1 xy1", "metres to fractions, 0 if uncalibrated")
    calibrated: np.ndarray = column(bool)


@dataclass(frozen=True)
class CourtFits(Record):
    """Stored beside `Calibration`: the same for each of nba, fiba, ncaa and high_school."""

    court_homography: np.ndarray = column(np.float32, "court xy1 xy1", "metres to fractions")
    court_misfit: np.ndarray = column(np.float32, "court", "0 to 1; 0 where no lines were fitted")


@dataclass(frozen=True)
class Scoreboard(Record):
    score: np.ndarray = column(np.int16, "side", "points in reading order, -1 if unread")
    period: np.ndarray = column(np.int8, units="from 1, with overtime from 5; -1 if unread")
    clock: np.ndarray = column(np.float32, units="s left, -1 if unread")


@dataclass(frozen=True)
class Graphic(Record):
    """Stored beside `Scoreboard`."""

    graphic: np.ndarray = column(np.float32, "xyxy", "fraction, round the fields that were read")


@dataclass(frozen=True)
class Numbers(Record):
    number: np.ndarray = column(np.int8, "slot", "on the shirt; 100 for 00, -1 if not looked at")
    number_score: np.ndarray = column(np.float32, "slot", "probability", bits=8)


@dataclass(frozen=True)
class Poses(Record):
    joints: np.ndarray = column(
        np.float32, "slot joint xyp", "fraction, fraction, probability", bits=16
    )


@dataclass(frozen=True)
class PoseOrigins(Record):
    """Stored beside `Poses`."""

    joints_filled: np.ndarray = column(bool, "slot", "interpolated along the track")


@dataclass(frozen=True)
class Descriptors(Record):
    skeletons: np.ndarray = column(
        np.float32, "player joint value", "x y cx cy dx dy bx by p f", bits=16
    )
    slot: np.ndarray = column(np.int16, "player", "slot in entities.h5, -1 if padding")
    ball_seen: np.ndarray = column(bool)


@dataclass(frozen=True)
class Regions(Record):
    """Ten players, then their 45 pairs in the order (0, 1), (0, 2) ... (8, 9)."""

    regions: np.ndarray = column(np.float16, "region channel", "activation", bits=6)
    present: np.ndarray = column(bool, "player")
    slot: np.ndarray = column(np.int16, "player", "slot in entities.h5, -1 if padding")


@dataclass(frozen=True)
class Clips(Record):
    features: np.ndarray = column(np.float16, "channel", "activation")
