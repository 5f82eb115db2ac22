"""From a decoded frame to the upright RGB picture that a player shows."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any, cast

import av
import cv2
import numpy as np
from av.video.plane import VideoPlane
from av.video.reformatter import Colorspace, VideoReformatter
from PIL import Image, ImageOps

PQ, HLG = 16, 18
BT2020_CONSTANT_LUMINANCE = 10
KNOWN_MATRICES = frozenset(range(18)) - {2, 3}
"""HDR's transfer curves and the colour matrices, as numbered in ITU-T H.273."""
PLAIN_FORMATS = "yuv420p", "yuvj420p"
MAX_STRETCH = 0.01
WHITE_LEVEL = 2**14
"""In linear light. It leaves room for the highlights, which take part in the change of gamut."""

BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def orientation(frame: av.VideoFrame) -> tuple[bool, bool, bool]:
    """Whether a player transposes the frame, then flips it left to right, and top to bottom."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return False, False, False
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)


def upright_size(frame: av.VideoFrame) -> tuple[int, int]:
    """Of a frame from a `Decoder`."""
    width, height = round(frame.width * (cast(Fraction, frame.opaque) or 1)), frame.height
    return (height, width) if orientation(frame)[0] else (width, height)


def fit(width: int, height: int, longest: int) -> tuple[int, int]:
    """The size with the same aspect and this longest side."""
    scale = longest / max(width, height)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def resized(picture: np.ndarray, longest: int) -> np.ndarray:
    return stretched(picture, fit(picture.shape[1], len(picture), longest))


def stretched(picture: np.ndarray, size: Sequence[int]) -> np.ndarray:
    if tuple(size) == picture.shape[1::-1]:
        return picture
    # Averaging costs several times as much, and only beyond a half does it see more pixels.
    how = cv2.INTER_AREA if size[0] < picture.shape[1] / 2 else cv2.INTER_LINEAR
    return cv2.resize(picture, size, interpolation=how)


def zoomed(
    picture: np.ndarray,
    scale: float | np.ndarray,
    shift: np.ndarray,
    size: Sequence[int],
    border: int = cv2.BORDER_CONSTANT,
) -> np.ndarray:
    """A picture of this size, which has each point at `scale * point + shift`."""
    # OpenCV counts from the centres of pixels, and we from their corners.
    matrix = np.column_stack([np.eye(2) * scale, shift + (scale - 1) / 2])
    return cv2.warpAffine(picture, matrix, size, borderMode=border)


def letterboxed(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    if size == picture.shape[1::-1]:
        return picture
    return np.array(ImageOps.pad(Image.fromarray(picture), size))


class PictureMaker:
    def __init__(self, width: int, height: int) -> None:
        self.size = width, height
        self._scaler, self._reducer = VideoReformatter(), VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        """(height, width, 3) RGB bytes, stretched to that size."""
        transposed, flip_x, flip_y = orientation(frame)
        width, height = self.size[::-1] if transposed else self.size
        is_hdr = frame.color_trc in (PQ, HLG)
        # FFmpeg is slow at mild scaling, and quick at changing colours alone.
        full_size = frame.interlaced_frame or (2 * width >= frame.width and not is_hdr)
        size = (frame.width, frame.height) if full_size else (width, height)
        matrix = colour_matrix(frame)
        options: dict[str, Any] = {
            "src_colorspace": matrix,
            "src_color_range": frame.color_range,
            "interpolation": "AREA" if width < frame.width else "BILINEAR",
            "threads": 1,
        }
        source = frame
        if is_hdr:
            # From ten bits, it is slow at changing colours too.
            source = self._reducer.reformat(
                frame, *size, "yuv420p", dst_colorspace=matrix, **options
            )
        elif full_size and width < frame.width and _has_plain_planes(frame, width, height):
            source, size = _shrunk_planes(frame, width, height), (width, height)
        pixels: np.ndarray = self._scaler.reformat(source, *size, "rgb24", **options).to_ndarray()
        # The two fields were filmed at different moments, so one is kept.
        pixels = stretched(pixels[::2] if frame.interlaced_frame else pixels, (width, height))
        if is_hdr:
            pixels = _tone_map(pixels, frame.color_trc)
        pixels = pixels.swapaxes(0, 1) if transposed else pixels
        return np.ascontiguousarray(pixels[:: -1 if flip_y else 1, :: -1 if flip_x else 1])

    def undistorted(self, frame: av.VideoFrame) -> np.ndarray:
        """The same, with black bars where the frame has another shape."""
        width, height = upright_size(frame)
        if math.dist(fit(width, height, max(self.size)), self.size) < MAX_STRETCH * max(self.size):
            return self(frame)
        return letterboxed(PictureMaker(width, height)(frame), self.size)


def _has_plain_planes(frame: av.VideoFrame, width: int, height: int) -> bool:
    """Whether it is of bytes, with a colour for each four pixels, and can stay so at this size."""
    are_even = not any(side % 2 for side in (frame.width, frame.height, width, height))
    return frame.format.name in PLAIN_FORMATS and are_even and not frame.interlaced_frame


def _shrunk_planes(frame: av.VideoFrame, width: int, height: int) -> av.VideoFrame:
    """They hold half as many bytes as the RGB picture, and fewer pixels are then converted."""
    shrunk = av.VideoFrame(width, height, frame.format.name)
    shrunk.colorspace, shrunk.color_range = frame.colorspace, frame.color_range
    for source, target in zip(frame.planes, shrunk.planes, strict=True):
        cv2.resize(_levels(source), (target.width, target.height), _levels(target))
    return shrunk


def _levels(plane: VideoPlane) -> np.ndarray:
    rows = np.frombuffer(cast(bytes, plane), np.uint8).reshape(-1, plane.line_size)
    return rows[: plane.height, : plane.width]


def colour_matrix(frame: av.VideoFrame) -> Colorspace | None:
    """None keeps the frame's tag. As in players, untagged video is BT.709 if it is HD."""
    if frame.colorspace in KNOWN_MATRICES:
        return Colorspace.BT2020 if frame.colorspace == BT2020_CONSTANT_LUMINANCE else None
    short, long = sorted((frame.width, frame.height))
    return Colorspace.ITU709 if long >= 1280 or short > 576 else Colorspace.ITU601


def _tone_map(signal: np.ndarray, curve: int) -> np.ndarray:
    """BT.2100 -> SDR, in bytes. Its reference white becomes white; highlights are clipped."""
    to_light, to_bytes = _tone_curves(curve)
    return cv2.LUT(cv2.transform(cv2.LUT(signal, to_light), BT2020_TO_BT709), to_bytes)


@cache
def _tone_curves(curve: int) -> tuple[np.ndarray, np.ndarray]:
    """Tables to linear light in 16 bits, and from it."""
    levels, signal = np.arange(2**16), np.arange(256) / 255
    if curve == HLG:
        high = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(signal <= 0.5, signal**2 / 3, high) / 0.265
    else:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        light = ratio ** (1 / 0.1593017578125) * 10_000 / 203
    shown = 255 * (levels / WHITE_LEVEL).clip(max=1) ** (1 / 2.2)
    linear = (WHITE_LEVEL * light).clip(max=levels[-1])
    return np.rint(linear).astype(np.uint16), np.rint(shown).astype(np.uint8)
