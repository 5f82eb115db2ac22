# From a row of the stage table to a rule's inputs and command.

import secrets

from courtside.files import write_text
from courtside.runner.calls import video_call
from courtside.runner.staleness import is_stale
from courtside.stages.table import VIDEO_STAGES, sharing_decoding

REQUESTED = set()
"""The stages and videos that this run's targets lead to."""

# An input of every cache. It is ancient, except to those that are stale. Its content changes too,
# because Snakemake passes over a small input that is only newer.
MARKER = ".snakemake/courtside-stale"
if not ON_A_NODE:
    write_text(Path(MARKER), secrets.token_hex())


def plan_progress(stage, video, is_due):
    if SHOWS_BAR:
        BAR.plan(stage.name, video, is_due=is_due)


def marker_if_stale(stage):
    """For what Snakemake's records do not show, or where `results/` was moved without them."""
    wanted = identity(stage.name, **stage.arguments(SETTINGS))

    def marker(wildcards):
        REQUESTED.add((stage.name, wildcards.video))
        if not stage.cache:
            return []
        adjust_execution()
        path, content = Path(cache(stage.cache, wildcards.video)), video_content(wildcards)
        try:
            if not ON_A_NODE and is_stale(path, wanted, SETTINGS, source(wildcards), content):
                plan_progress(stage, wildcards.video, is_due=True)
                return MARKER
        except CourtsideError as error:
            refuse(error)
        return ancient(MARKER)

    return signed(marker)


@signed
def video_content(wildcards):
    source(wildcards)
    return INVENTORY.fingerprints[wildcards.video]


def fetched(name):
    """A download is no reason to redo a cache, so its receipt is ancient, but only once it is there.

    If a checkpoint ends while a job is writing an ancient file, Snakemake drops all that follows it.
    """
    receipt = f"results/weights/{name}.txt"
    return ancient(receipt) if Path(receipt).exists() else receipt


def under_results(files):
    return {name: f"results/{path}" for name, path in files.items()}


def video_command(stage):
    followers = sharing_decoding(stage, SETTINGS)

    def arguments(stage, wildcards, threads):
        video, folder = wildcards.video, Path(FEATURES, wildcards.video)
        _, values = video_call(
            stage, SETTINGS, compute(threads), source(wildcards), folder, RESULTS
        )
        files = under_results(stage.other_inputs(SETTINGS))
        if stage.name == "decode" and not SIMULATED:
            values["expected_fingerprint"] = video_content(wildcards)
        return values | {name: path.format(video=video) for name, path in files.items()}

    def command(wildcards, input, output, threads):
        PLANNED.update(map(Path, output))
        plan_progress(stage, wildcards.video, is_due=not os.path.exists(output[0]))
        values = arguments(stage, wildcards, threads)
        values["followers"] = [
            (follower.name, arguments(follower, wildcards, threads))
            for follower in followers
            if (follower.name, wildcards.video) in REQUESTED
        ]
        return job_command(COURTSIDE, stage.name, values)

    return signed(command)


def environment(is_full):
    return str(Path(ENVIRONMENT).with_name("full.yaml")) if is_full else ENVIRONMENT
