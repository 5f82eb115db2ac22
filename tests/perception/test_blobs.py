import cv2
import numpy as np
import pytest

from courtside.perception.motion.blobs import Neighbour, find_motion_blobs, soften


def test_the_strongest_blob_is_the_spot_that_moves_against_a_panning_crowd():
    crowd = cv2.resize(
        np.random.default_rng(0).integers(0, 255, (45, 100, 3), np.uint8), (800, 360)
    )
    pictures = []
    for frame in range(3):
        picture = crowd[:, 8 * frame : 8 * frame + 640].copy()
        cv2.circle(picture, (270 + 30 * frame, 100), 5, (230, 110, 30), -1)
        cv2.circle(picture, (600, 330), 5, (230, 110, 30), -1)
        pictures.append(soften(picture))
    shift = np.array([[0, 0, -8 / 640], [0, 0, 0]])
    neighbours = [Neighbour(pictures[0], -shift), Neighbour(pictures[2], shift)]
    blobs = find_motion_blobs(pictures[1], neighbours, 0.2, np.zeros((9, 16), bool)).specks
    assert blobs[0, :2] * [640, 360] == pytest.approx([300, 100], abs=2.5)
    assert blobs[0, 2] > 2 * blobs[1, 2]
    assert not find_motion_blobs(pictures[1], [], 0.2, np.zeros((9, 16), bool)).specks.any()
