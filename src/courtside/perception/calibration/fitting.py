"""A court's homography from the line finder's maps, and whether the picture bears it out."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial import KDTree

from courtside.basketball.court import Court, Line
from courtside.perception.calibration.homography import (
    homogeneous,
    normalised,
    on_the_floor,
    transform,
)
from courtside.perception.calibration.maps import HEIGHT, WIDTH, CourtMaps, line_points
from courtside.perception.geometry import cell_centres, look_up

PIXELS = np.array([WIDTH, HEIGHT])
MIN_COURT_CELLS, MIN_LINE_POINTS, MAX_LINE_POINTS = 10, 60, 400
CELL_STEP = 3
"""Neighbouring cells say much the same, so only one in so many is used."""
MIN_HEAT = 0.25
TOLERANCES_PIXELS = (24, 16, 10, 6, 4, 3, 2.5, 2.5)
"""One for each round of the fit. A point that is further from its line counts for little."""
PLACE_WEIGHT, PLACE_TOLERANCE_PIXELS = 0.012, 25
"""The rough places only settle what the lines leave open."""
KIND_METRES = 1000
"""Puts each kind of line on a plane of its own, so that one search tree does for all."""
ON_LINE_PIXELS = 3.0
MIN_EXPLAINED, MIN_SEEN, MIN_KINDS = 0.72, 0.5, 4
MAX_DISAGREEMENT_METRES, MAX_CONDITION = 2.2, 1e8


class Fit(NamedTuple):
    homography: np.ndarray
    misfit: float
    """From 0 to 1: how far the lines that were found lie from the court's."""
    holds: bool


NO_FIT = Fit(np.zeros((3, 3)), 1.0, False)


class Marks(NamedTuple):
    """Points of the picture, each with its weight, and its kind of line or its rough place."""

    points: np.ndarray
    weights: np.ndarray
    labels: np.ndarray


def read_marks(maps: CourtMaps) -> tuple[Marks, Marks]:
    """The ridges of the lines' heat, and the cells that are on the court."""
    kinds, rows, columns = np.nonzero(maps.lines > MIN_HEAT)
    padded = np.pad(maps.lines, ((0, 0), (1, 1), (1, 1)), "edge")
    heat, ends = maps.lines[kinds, rows, columns], np.array([[0], [2]])
    sides = np.stack(
        [padded[kinds, rows + 1, columns + ends], padded[kinds, rows + ends, columns + 1]]
    )
    # Across a line, the logarithm of its heat is a parabola.
    before, after = np.log(sides.clip(1e-4) / heat).swapaxes(0, 1)
    axis, every = (before + after).argmin(0), np.arange(len(heat))
    before, after = before[axis, every], after[axis, every]
    cells = np.column_stack([columns, rows]) + 0.5
    cells[every, axis] += (before - after) / (2 * np.minimum(before + after, -1e-6))
    ridge = np.flatnonzero(np.maximum(before, after) <= 0)
    ridge = ridge[:: max(-(-len(ridge) // MAX_LINE_POINTS), 1)]
    lines = Marks(cells[ridge] / maps.lines.shape[:0:-1], heat[ridge] ** 2, kinds[ridge])
    inside = tuple(axis[::CELL_STEP] for axis in np.nonzero(maps.on_court > 0.5))
    return lines, Marks(
        cell_centres(*maps.on_court.shape)[inside], maps.on_court[inside], maps.places[inside]
    )


def fit_court(maps: CourtMaps, lines: Marks, cells: Marks, court: Court) -> Fit:
    """Iterated closest points, from the rough places. Each round is one weighted linear fit."""
    if len(cells.points) < MIN_COURT_CELLS or len(lines.points) < MIN_LINE_POINTS:
        return NO_FIT
    rough = (cells.labels + 1) / 2 * court.size
    first, _ = cv2.findHomography(rough, cells.points)
    if first is None or np.linalg.cond(first) > MAX_CONDITION:
        return NO_FIT
    to_floor, count = np.linalg.inv(normalised(first)), len(lines.points)
    points = homogeneous(np.vstack([lines.points, cells.points, cells.points]))
    weights = np.r_[lines.weights, PLACE_WEIGHT * np.tile(cells.weights, 2)]
    axes = np.repeat(np.eye(2), len(rough), 0)
    for tolerance in TOLERANCES_PIXELS:
        nearest, normals = _nearest(court, transform(to_floor, lines.points), lines.labels)
        normals = np.vstack([normals, axes])
        offsets = (normals * np.vstack([nearest, rough, rough])).sum(1)
        targets = np.column_stack([normals, -offsets])
        # Each target is a straight line on the floor. This makes its residual a distance in pixels.
        scales = 1 / np.linalg.norm((targets @ to_floor)[:, :2] / PIXELS, axis=1).clip(1e-9)
        design = (scales[:, None] * targets)[:, :, None] * points[:, None, :]
        residuals = (design := design.reshape(-1, 9)) @ to_floor.ravel()
        tolerances = np.where(np.arange(len(points)) < count, tolerance, PLACE_TOLERANCE_PIXELS)
        roots = np.sqrt(weights / (1 + (residuals / tolerances) ** 2) ** 1.5)
        # The depth of the floor's middle is held, which fixes the scale.
        held = np.r_[np.zeros(6), points.mean(0)] * 1e4
        system, wanted = np.vstack([design * roots[:, None], held]), np.r_[-residuals * roots, 0]
        to_floor = to_floor + np.linalg.lstsq(system, wanted)[0].reshape(3, 3)
    if np.linalg.det(to_floor) <= 0 or np.linalg.cond(to_floor) > MAX_CONDITION:
        return NO_FIT
    homography, errors = normalised(np.linalg.inv(to_floor)), np.abs(residuals[:count])
    misfit = np.average(1 - 1 / (1 + (errors / ON_LINE_PIXELS) ** 2), weights=lines.weights)
    disagreement = np.linalg.norm(on_the_floor(homography, cells.points) - rough, axis=1)
    holds = (
        np.average(errors < ON_LINE_PIXELS, weights=lines.weights) >= MIN_EXPLAINED
        and np.median(np.nan_to_num(disagreement, nan=np.inf)) <= MAX_DISAGREEMENT_METRES
        and _lines_are_seen(maps, homography, court)
    )
    return Fit(homography, float(misfit), bool(holds))


def _lines_are_seen(maps: CourtMaps, homography: np.ndarray, court: Court) -> bool:
    """Whether the lines that this fit puts in the picture are there, and are enough to fix it."""
    seen = []
    for heat, (places, _) in zip(maps.lines, line_points(court, 0.2), strict=True):
        points = transform(homography, places)
        seen.append(look_up(heat, points[(np.abs(points - 0.5) < 0.5).all(1)]) > MIN_HEAT)
    kinds = [line for line in Line if seen[line].sum() >= max(6, len(seen[line]) / 3)]
    is_curved = Line.THREE_POINT in kinds or Line.CENTRE_CIRCLE in kinds
    return is_curved and len(kinds) >= MIN_KINDS and np.concatenate(seen).mean() >= MIN_SEEN


@cache
def _tree(court: Court) -> tuple[KDTree, np.ndarray]:
    lines = line_points(court, 0.1)
    rows = [
        np.insert(np.hstack(points), 2, KIND_METRES * line, 1) for line, points in enumerate(lines)
    ]
    table = np.vstack(rows)
    return KDTree(table[:, :3]), table


def _nearest(court: Court, places: np.ndarray, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The closest place on a line of each one's kind, and the line's normal there."""
    tree, table = _tree(court)
    places = np.nan_to_num(places).clip(-50, 80)
    rows = table[tree.query(np.column_stack([places, KIND_METRES * kinds]))[1]]
    return rows[:, :2], rows[:, 3:]
