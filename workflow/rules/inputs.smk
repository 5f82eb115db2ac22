# The settings, videos and annotations of this run. All are checked before any job starts.

import sys
from pathlib import Path

from courtside.corpus.annotations import any_timed
from courtside.corpus.formats.subtitles import subtitle_files
from courtside.corpus.imported import FeatureImport
from courtside.corpus.manifest import read_manifest
from courtside.corpus.splits import SPLITS, annotation_files, check_annotations
from courtside.corpus.videos import ID_PATTERN, find_videos, relative_names
from courtside.errors import CourtsideError
from courtside.settings.loading import load_settings

RESULTS = Path("results")
FEATURES = "results/features"
MANIFEST = "results/videos.tsv"
PREDICTIONS = "results/predictions.json"
SCORES = "results/scores.json"
TRUE_EVENT_SCORES = "results/true_events/scores.json"
PROPOSAL_SCORES = "results/proposals/scores.json"
RANKED_SCORES = "results/ranked/scores.json"


def refuse(problem):
    # Snakemake would wrap an exception in a traceback.
    print(f"Error: {problem}", file=sys.stderr)
    sys.exit(1)


try:
    SETTINGS = load_settings(config)
    SIMULATED = not (SETTINGS.videos or SETTINGS.features)
    IMPORTED = SETTINGS.features and FeatureImport(SETTINGS.imported_features)
    if IMPORTED:
        PLAYS, VIDEO_FOLDER, VIDEOS, ANNOTATIONS = {}, None, {}, SETTINGS.annotations
    elif SIMULATED:
        PLAYS = {f"sim_{n:03}": n for n in range(1, SETTINGS.simulation.clips + 1)}
        VIDEO_FOLDER = Path("results/simulated/videos")
        VIDEOS = {video: VIDEO_FOLDER / f"{video}.mp4" for video in PLAYS}
        ANNOTATIONS = Path("results/simulated/annotations.json")
    else:
        PLAYS, VIDEO_FOLDER, ANNOTATIONS = {}, SETTINGS.videos, SETTINGS.annotations
        VIDEOS = find_videos(VIDEO_FOLDER, skip=RESULTS)
    ANNOTATED, TIMED = set(PLAYS), True
    if SETTINGS.annotations:
        names = IMPORTED.videos() if IMPORTED else relative_names(VIDEOS, VIDEO_FOLDER)
        gathered = check_annotations(SETTINGS, names)
        ANNOTATED = set(gathered)
        TIMED = any_timed(own for files in gathered.values() for own in files.values())
except CourtsideError as error:
    refuse(error)

CAN_CAPTION = bool(ANNOTATIONS or SETTINGS.checkpoint)
ANNOTATION_FILES = {
    f"{split}_{number}{path.relative_to(given) if path != given else ''}": path
    for split, number, given in annotation_files(SETTINGS.annotations)
    for path in (subtitle_files(given) if given.is_dir() else [given])
}
for path in ANNOTATION_FILES.values():
    if path.resolve().is_relative_to((RESULTS / "captions").resolve()):
        refuse(f"This run would write over {path}. Move corrected subtitles out of results/.")
# Where a model finds its features.
CLIPS = SETTINGS.imported_features or FEATURES


wildcard_constraints:
    video=ID_PATTERN,


def source(wildcards):
    if wildcards.video not in VIDEOS:
        known = ", ".join(list(VIDEOS)[:5])
        refuse(f"No video in {VIDEO_FOLDER} has the id {wildcards.video}. Some ids: {known}.")
    return VIDEOS[wildcards.video]


def usable_videos():
    """Only rules that read all videos ask, so that a single file never waits for the others."""
    return [
        row.id for row in read_manifest(Path(checkpoints.manifest.get().output[0])) if row.usable
    ]


def annotations(wildcards):
    if not ANNOTATIONS:
        refuse(
            "This target needs annotations=FILE to train and score a model. "
            "To caption with a model that you trained before, set checkpoint=FOLDER."
        )
    return ANNOTATIONS
