"""From a decoded frame to the upright RGB picture that a player shows."""

from collections.abc import Sequence
from fractions import Fraction

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

PQ, HLG = 16, 18
"""The HDR transfer curves, as numbered in ITU-T H.273."""

BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def upright_size(frame: av.VideoFrame, pixel_aspect: Fraction) -> tuple[int, int]:
    width, height = round(frame.width * pixel_aspect), frame.height
    return (height, width) if _quarter_turns(frame) % 2 else (width, height)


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


class PictureMaker:
    def __init__(self, width: int, height: int) -> None:
        self.size = width, height
        self._scaler = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> np.ndarray:
        """(height, width, 3) RGB bytes."""
        turns = _quarter_turns(frame)
        width, height = self.size[::-1] if turns % 2 else self.size
        is_hdr = frame.color_trc in (PQ, HLG)
        # FFmpeg is slow at mild scaling, and quick at changing colours alone.
        own_size = frame.interlaced_frame or (2 * width >= frame.width and not is_hdr)
        pixels: np.ndarray = self._scaler.reformat(
            frame,
            *((frame.width, frame.height) if own_size else (width, height)),
            format="rgb48le" if is_hdr else "rgb24",
            src_color_range=frame.color_range,
            interpolation="AREA" if width < frame.width else "BILINEAR",
            threads=1,
        ).to_ndarray()
        # The two fields were filmed at different moments, so one is kept.
        pixels = stretched(pixels[::2] if frame.interlaced_frame else pixels, (width, height))
        if is_hdr:
            pixels = _tone_map(pixels.astype(np.float32) / 65535, frame.color_trc)
        return np.ascontiguousarray(np.rot90(pixels, turns))


def _quarter_turns(frame: av.VideoFrame) -> int:
    """Anticlockwise."""
    return round(frame.rotation / 90) % 4


def _tone_map(signal: np.ndarray, curve: int) -> np.ndarray:
    """BT.2100 signal -> SDR bytes. HDR's reference white becomes white; highlights are clipped."""
    if curve == HLG:
        high = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(signal <= 0.5, signal**2 / 3, high) / 0.265
    else:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        light = ratio ** (1 / 0.1593017578125) * 10_000 / 203
    light = cv2.transform(light, BT2020_TO_BT709).clip(0, 1)
    return (255 * light ** (1 / 2.2) + 0.5).astype(np.uint8)
