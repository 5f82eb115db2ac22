"""Grading the perception stages against the truth of simulated plays.

python tests/simulated_plays.py FIRST_SEED LAST_SEED
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from footage import encode
from scipy.optimize import linear_sum_assignment

from courtside.cache.labels import NONE, Kind, MapClass
from courtside.cache.records import CameraMotion, ClassMap, Entities
from courtside.cache.store import Cache
from courtside.perception.geometry import box_iou, cell_centres, distance, look_up
from courtside.simulation.plays import SteadyCamera, simulate_play
from courtside.simulation.render import decoy_places, render
from courtside.stages.camera import camera as measure_camera
from courtside.stages.decode import decode
from courtside.stages.segment import segment
from courtside.stages.track import track

ASPECT = 16 / 9
CAMERAS = [None, SteadyCamera(pan=0.08, zoom=1.06), None, SteadyCamera(pan=-0.1, zoom=0.95)]


def matches(play, entities):
    """The (sample, true person, slot) of everyone who was found."""
    triples = []
    for sample, (true, boxes) in enumerate(zip(play.boxes_xyxy, entities.boxes, strict=True)):
        iou = box_iou(true.clip(0, 1), boxes)
        pairs = zip(*linear_sum_assignment(iou, maximize=True), strict=True)
        triples += [(sample, who, slot) for who, slot in pairs if iou[who, slot] >= 0.5]
    return np.array(triples).T


def grade(play, entities, class_map):
    """Counts, from a play that was rendered with decoys."""
    sample, who, slot = matches(play, entities)
    player, team = play.role[who] == Kind.PLAYER, entities.team[sample, slot]
    known, reach = entities.ball_seen | entities.ball_filled, play.ball_diameter * ASPECT
    on_ball = known & (distance(entities.ball, play.ball, ASPECT) < reach)
    decoys = np.array([decoy_places(play, frame) for frame in range(len(known))])
    on_decoy = (distance(entities.ball[:, None], decoys, ASPECT) < reach[:, None]).any(1)
    holding = who == play.holder[sample]
    tracks = [entities.track[sample, slot][who == person] for person in set(who[player])]
    tags = np.array(
        [
            look_up(class_map[n], play.joints[n, person]).sum(0).argmax()
            for n, person in zip(sample, who, strict=True)
        ]
    )
    attacking = play.team[play.holder[play.holder != NONE]]
    return Counter(
        players_in_view=play.in_view[:, play.role == Kind.PLAYER].sum(),
        players_found=player.sum(),
        players_in_the_right_team=(team == play.team[who])[player].sum(),
        players_grouped_rightly_by_the_map=(tags - MapClass.TEAM_0 == play.team[who])[player].sum(),
        changes_of_track=sum(np.count_nonzero(np.diff(ids)) for ids in tracks),
        referees_found=(~player).sum(),
        referees_in_a_team=(team != NONE)[~player].sum(),
        samples=len(known),
        ball_found=on_ball.sum(),
        ball_elsewhere=(known & ~on_ball).sum(),
        decoy_taken=(entities.ball_seen & on_decoy & ~on_ball).sum(),
        samples_with_a_holder=len(attacking),
        holder_right=(entities.holder[sample] == slot)[holding].sum(),
        attacking_right=(entities.attacking[play.holder != NONE] == attacking).sum(),
    )


def camera_errors(play, camera_affine):
    """(T - 1,): the error of the camera's motion over the picture, relative to the true motion."""
    points = cell_centres(9, 16).reshape(-1, 2)
    errors = []
    for frame, affine in enumerate(camera_affine[:-1]):
        true = (play.camera.follow(points, frame, frame + 1) - points) * play.fps
        fitted = points @ affine[:, :2].T + affine[:, 2]
        errors.append(distance(fitted, true, ASPECT).mean() / distance(true, 0, ASPECT).mean())
    return np.array(errors)


def measure(seeds, folder):
    counts, errors = Counter(), []
    for seed in seeds:
        camera = CAMERAS[seed % len(CAMERAS)]
        play = simulate_play(seed, fps=10, camera=camera)
        video = encode(folder / f"{seed}.mp4", render(play, decoys=True), 10)
        frames, boxes, motion, people = (folder / f"{seed}-{n}.h5" for n in range(4))
        decode(video, frames)
        segment(video, frames, boxes)
        measure_camera(video, frames, motion)
        track(frames, boxes, motion, people)
        maps = Cache(boxes).read(ClassMap).class_map
        counts.update(grade(play, Cache(people).read(Entities), maps))
        if camera:
            errors += camera_errors(play, Cache(motion).read(CameraMotion).camera_affine).tolist()
    return {name: int(count) for name, count in counts.items()} | {
        "samples_under_pan_and_zoom": len(errors),
        "camera_within_5_percent": int(np.less(errors, 0.05).sum()),
        "camera_error_median_and_worst": np.percentile(errors, [50, 100]).round(3).tolist(),
    }


if __name__ == "__main__":
    first, last = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(range(first, last + 1), Path(scratch)), indent=1))
