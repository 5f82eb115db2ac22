# The run's settings, videos and annotations, checked before any job starts; and how a job is made.

import atexit
import gc
import inspect
import json
import os
import sys
from contextlib import suppress
from functools import cache as remembered
from pathlib import Path

import courtside
from courtside.corpus.annotations import any_timed
from courtside.corpus.formats.subtitles import subtitle_files
from courtside.corpus.imported import FeatureImport
from courtside.corpus.inventory import SIMULATED as SIMULATED_CONTENT, Inventory
from courtside.corpus.manifest import read_manifest
from courtside.corpus.splits import SPLITS, annotation_files, check_annotations
from courtside.corpus.videos import ID_PATTERN
from courtside.errors import CourtsideError
from courtside.progress import ONE_BAR
from courtside.runner import resources as needs
from courtside.runner.bar import RunBar
from courtside.runner.check import check_software
from courtside.runner.edits import keep_edits
from courtside.runner.latest import keep_settings, with_camera
from courtside.runner.locks import release_dead_lock
from courtside.runner.pool import Pool, job_command, visible_gpus
from courtside.settings.loading import load_settings
from courtside.stages.identity import identity
from courtside.stages.table import STAGES
from courtside.video.decoder import BrokenVideo
from courtside.video.fingerprint import fingerprint
from courtside.video.length import Length, stated_length
from snakemake.settings.types import DeploymentMethod
from snakemake_interface_executor_plugins.settings import ExecMode

RESULTS = Path("results")
FEATURES = "results/features"
MANIFEST = "results/videos.tsv"
PREDICTIONS = "results/predictions.json"
SCORES = "results/scores.json"
TRUE_EVENT_SCORES = "results/true_events/scores.json"
PROPOSAL_SCORES = "results/proposals/scores.json"
RANKED_SCORES = "results/ranked/scores.json"

USES_CONDA = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
ON_A_NODE = workflow.workflow_settings.exec_mode != ExecMode.DEFAULT
"""Each job on a cluster reads these rules again."""


def refuse(problem):
    # Snakemake would wrap an exception in a traceback.
    print(f"Error: {problem}", file=sys.stderr)
    sys.exit(1)


def take_inventory():
    if ON_A_NODE:
        return Inventory.read(RESULTS)
    if SETTINGS.videos:
        return Inventory.take(SETTINGS.videos, RESULTS)
    folder, names = "results/simulated/videos", {video: f"{video}.mp4" for video in PLAYS}
    return Inventory(folder, folder, names, dict.fromkeys(PLAYS, SIMULATED_CONTENT))


try:
    SETTINGS = load_settings(with_camera(config, Path()))
    SIMULATED = not (SETTINGS.videos or SETTINGS.features)
    IMPORTED = SETTINGS.features and FeatureImport(SETTINGS.imported_features)
    PLAYS = {f"sim_{n:03}": n for n in range(1, SETTINGS.simulation.clips + 1) if SIMULATED}
    INVENTORY = take_inventory()
    VIDEOS = INVENTORY.names
    ANNOTATIONS = Path("results/simulated/annotations.json") if SIMULATED else SETTINGS.annotations
    ANNOTATED, TIMED = set(PLAYS), True
    if SETTINGS.annotations:
        gathered = check_annotations(SETTINGS, IMPORTED.videos() if IMPORTED else VIDEOS)
        ANNOTATED = set(gathered)
        TIMED = any_timed(entry for files in gathered.values() for entry in files.values())
    ANNOTATION_FILES = {
        f"{split}_{number}{path.relative_to(given) if path != given else ''}": path
        for split, number, given in annotation_files(SETTINGS.annotations)
        for path in (subtitle_files(given) if given.is_dir() else [given])
    }
    for path in ANNOTATION_FILES.values():
        if path.resolve().is_relative_to((RESULTS / "captions").resolve()):
            refuse(f"This run would write over {path}. Move corrected subtitles out of results/.")
    if not IMPORTED:
        check_software(SETTINGS, installed=not USES_CONDA)
    INVENTORY.check_may_replace(RESULTS)
    if not (ON_A_NODE or workflow.output_settings.dryrun):
        INVENTORY.write(RESULTS)
        keep_settings(RESULTS, config)
        for copy in keep_edits(RESULTS, VIDEOS, Path("edited")):
            print(f"Your version of {copy.name} is kept as {copy.absolute()}.")
except CourtsideError as error:
    refuse(error)

CAN_CAPTION = bool(ANNOTATIONS or SETTINGS.checkpoint)
# Where a model finds its features.
CLIPS = SETTINGS.imported_features or FEATURES


wildcard_constraints:
    video=ID_PATTERN,


def source(wildcards):
    if wildcards.video not in VIDEOS:
        examples = ", ".join(list(VIDEOS)[:5])
        refuse(
            f"No video in {INVENTORY.folder} has the id {wildcards.video}. Some ids: {examples}."
        )
    return INVENTORY.path(wildcards.video)


def usable_videos():
    """Only rules that read all videos ask, so that a single file never waits for the others."""
    return [
        row.id for row in read_manifest(Path(checkpoints.manifest.get().output[0])) if row.usable
    ]


def annotations(wildcards):
    if not ANNOTATIONS:
        refuse(
            "This target needs annotations=FILE to train and score a model. "
            "To caption with a model that you trained before, set checkpoint=FOLDER. "
            "To use the shipped narrator, leave `model` out."
        )
    return ANNOTATIONS


def note_changed_videos():
    """After a failure. `courtside run` goes on with the videos as they now are."""
    contents = INVENTORY.fingerprints if SETTINGS.videos else {}
    if changed := [v for v, old in contents.items() if fingerprint(INVENTORY.path(v)) != old]:
        print(f"Removed or changed during the run: {', '.join(map(VIDEOS.get, changed))}.")
        Path(".snakemake", "courtside-videos-changed").touch()


ENVIRONMENT = str(courtside.SNAKEFILE.parent / "envs/light.yaml")
COURTSIDE = [sys.executable, "-m", "courtside"]
if USES_CONDA:
    # The environment brings the dependencies, and courtside comes from where Snakemake found it.
    home = str(Path(courtside.__file__).parents[1])
    COURTSIDE = [
        "python",
        "-c",
        f"import sys; sys.path.append({home!r}); import courtside.__main__",
    ]
STAGE = "{params.call:q} --log {log:q}"
PLANNED = set()
"""The files that this run makes, or finds up to date."""

# Snakemake takes --jobs for --cores on one machine, and needs it for a cluster.
ON_A_CLUSTER = ON_A_NODE or workflow.resource_settings.nodes is not None
SHORT_VIDEO = Length(10, 1)
JOBS_WEIGHED = 40
"""They are drawn at random. Among so many, a follower seldom goes before the job that it follows."""

# Jobs live as long as the run. Searching them for garbage is a quarter of a large dry run.
gc.set_threshold(200_000)
atexit.register(gc.freeze)

if not ON_A_NODE:
    release_dead_lock()
SHOWS_BAR = ONE_BAR in os.environ
BAR = RunBar(lambda video: length_of(video).seconds, os.getenv(ONE_BAR, "").split())
POOL = Pool(
    warm={name for name, stage in STAGES.items() if stage.warm and SETTINGS.warm},
    on_gpu={name for name in STAGES if needs.uses_gpu(name, SETTINGS)},
    gpus=visible_gpus(SETTINGS.device),
    reach=BAR.reach,
)
POOL.open()


@remembered
def adjust_execution():
    """These settings exist once jobs are planned, and not yet while the rules are read."""
    if workflow.execution_settings:
        # One video's failure must not stop the others.
        workflow.execution_settings.keep_going = True
        if not ON_A_CLUSTER:
            scheduling, cores = workflow.scheduling_settings, workflow.resource_settings.cores or 1
            # The limit leaves a timer running for every finished job, and hundreds fill a core.
            scheduling.max_jobs_per_timespan = None
            # Each choice of a job would weigh all that are ready, which are several for each video.
            scheduling.subsample = scheduling.subsample or max(JOBS_WEIGHED, 2 * cores)


def signed(function):
    """Snakemake asks for a function's signature at every job, which is a sixth of a dry run."""
    function.__signature__ = inspect.signature(function)
    return function


def cache(name, video="{video}"):
    return f"{FEATURES}/{video}/{name}.h5"


def compute(threads):
    return SETTINGS.compute.model_copy(update={"threads": threads})


def call(stage, *files, **arguments):
    """The command for a stage. Its arguments are the named inputs and outputs in `files`, and the rest.

    A value may be a function of the wildcards. Snakemake does not track a parameter that is made
    from `input`, so paths and devices may change here without any job running again.
    """

    def command(wildcards, input, output, threads):
        PLANNED.update(map(Path, output))
        known = {"output": output[0], **dict(input.items()), **dict(output.items())}
        known["compute"] = compute(threads)
        values = {name: known.get(name) or None for name in files}
        values |= {k: v(wildcards) if callable(v) else v for k, v in arguments.items()}
        return job_command(COURTSIDE, stage, values)

    return signed(command)


def made_with(stage, **settings):
    """The parameter that Snakemake does track: the stage's version and settings."""
    # Braces would be taken for wildcards.
    return json.dumps(identity(stage, **settings), sort_keys=True).translate(
        str.maketrans("{}", "()")
    )


def imported_content(wildcards):
    return IMPORTED.stamp() if IMPORTED else None


@signed
def video_threads(wildcards):
    """On one machine, the videos share its cores evenly."""
    if SETTINGS.threads or ON_A_CLUSTER:
        return SETTINGS.threads or 2
    return needs.threads_each(workflow.resource_settings.cores or 1, len(VIDEOS))


@remembered
def length_of(video):
    """It takes opening every video, which only a cluster's requests and the bar are worth."""
    with suppress(BrokenVideo, KeyError):
        if (ON_A_CLUSTER or SHOWS_BAR) and not SIMULATED:
            return stated_length(INVENTORY.path(video), SETTINGS.start, SETTINGS.end)
    return SHORT_VIDEO


def memory(stage):
    return signed(
        lambda wildcards, attempt: needs.memory_mb(
            stage, SETTINGS, length_of(wildcards.video), attempt
        )
    )


def minutes(stage):
    return signed(
        lambda wildcards, threads, attempt: needs.minutes(
            stage, SETTINGS, length_of(wildcards.video), threads, attempt
        )
    )


def gpus(stage):
    """A cluster is asked for a GPU only if `device` names one."""
    allowed = SETTINGS.device.startswith("cuda") or not ON_A_CLUSTER
    return int(allowed and (stage not in STAGES or needs.uses_gpu(stage, SETTINGS)))


def if_short(group):
    """Snakemake deletes all outputs of a group that fails, and so long videos are in none."""
    return signed(
        lambda wildcards: (
            group
            if ON_A_CLUSTER and length_of(wildcards.video).seconds < needs.GROUPED_SECONDS
            else None
        )
    )
