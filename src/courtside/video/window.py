"""Converting only a part of a frame. In a phone's video, the whole costs more than decoding it."""

import av
import numpy as np

from courtside.video.picture import PictureMaker, colour_matrix, orientation, upright_size

GRID_PIXELS = 16
"""The part has this margin and lies on this grid, so that its pixels are those of the whole."""
MAX_SHARE = 0.5


def picture_within(frame: av.VideoFrame, maker: PictureMaker, box: np.ndarray) -> np.ndarray:
    """The maker's picture, which may be black outside this box of fractions."""
    picture = np.zeros((*maker.size[::-1], 3), np.uint8)
    if (box[2:] <= box[:2]).any():
        return picture
    transposed, *flips = orientation(frame)
    size, axes = np.array(maker.size), np.s_[:: -1 if transposed else 1]
    factor = frame.width // size[axes][0]
    is_even = (*(factor * size[axes]),) == (frame.width, frame.height) == upright_size(frame)[axes]
    # The grid begins at the stored frame's corner.
    corners = np.sort(np.where(flips, 1 - box.reshape(2, 2), box.reshape(2, 2)), 0) * size
    corners = ((corners // GRID_PIXELS + [[-1], [2]]) * GRID_PIXELS).clip(0, size).astype(int)
    sides = corners[1] - corners[0]
    if frame.interlaced_frame or not is_even or not 0 < (sides / size).prod() <= MAX_SHARE:
        return maker.undistorted(frame)
    part = cropped(frame, *factor * sides[axes], *factor * corners[0][axes])
    left, top = np.where(flips, size - corners[1], corners[0])
    picture[top : top + sides[1], left : left + sides[0]] = PictureMaker(*sides.tolist())(part)
    return picture


def cropped(frame: av.VideoFrame, width: int, height: int, left: int, top: int) -> av.VideoFrame:
    graph = av.filter.Graph()
    graph.threads = 1
    source = graph.add_buffer(None, frame.width, frame.height, frame.format, None, frame.time_base)
    crop = graph.add("crop", f"{width}:{height}:{left}:{top}")
    graph.link_nodes(source, crop, graph.add("buffersink")).push(frame)
    part = graph.vpull()
    # An untagged frame's matrix goes by its size.
    part.colorspace, part.color_range = colour_matrix(frame) or frame.colorspace, frame.color_range
    return part
