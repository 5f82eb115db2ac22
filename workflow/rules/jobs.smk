# How a rule calls its stage, and when it runs again.

import inspect
import json

import courtside
from courtside.cache.store import Cache
from courtside.jobs.pool import HAND_OVER
from courtside.settings.baselines import source_of
from courtside.stages.identity import identity
from courtside.video.fingerprint import fingerprint
from pydantic_core import to_jsonable_python
from snakemake.io import IOFile
from snakemake.settings.types import DeploymentMethod

ENVIRONMENT = str(courtside.SNAKEFILE.parent / "envs/light.yaml")
COURTSIDE = [sys.executable, "-m", "courtside"]
if DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method:
    # The environment brings the dependencies, and courtside comes from where Snakemake found it.
    home = str(Path(courtside.__file__).parents[1])
    COURTSIDE = [
        "python",
        "-c",
        f"import sys; sys.path.append({home!r}); import courtside.__main__",
    ]

PER_VIDEO = {
    *("simulate", "decode", "segment", "flow", "track", "pose", "descriptors", "regions", "clips"),
    *("caption", "overlay", "preview", "export_tracks"),
}
STAGE = "{params.call:q} --log {log:q}"

# An input of every cache. It counts only for those that `unless_stale` finds stale.
MARKER = Path(".snakemake", "courtside-stale")
if not MARKER.exists():
    MARKER.parent.mkdir(exist_ok=True)
    MARKER.touch()


def signed(function):
    """Snakemake asks for a function's signature at every job, which is a sixth of a dry run."""
    function.__signature__ = inspect.signature(function)
    return function


def cache(name, video="{video}"):
    return f"{FEATURES}/{video}/{name}.h5"


def fetched(name):
    """A download is no reason to redo a cache, so its receipt is ancient, but only once it is there.

    If a checkpoint ends while a job is writing an ancient file, Snakemake drops all that follows it.
    """
    receipt = f"results/weights/{name}.txt"
    return ancient(receipt) if Path(receipt).exists() else receipt


def call(stage, *files, **arguments):
    """The command for a stage. Its arguments are the named inputs and outputs in `files`, and the rest.

    A value may be a function of the wildcards. Snakemake does not track a parameter that is made
    from `input`, so paths and devices may change here without any job running again.
    """

    def make(wildcards, input, output, threads):
        known = {"output": output[0], **dict(input.items()), **dict(output.items())}
        known["compute"] = SETTINGS.compute.model_copy(update={"threads": threads})
        values = {name: known.get(name) or None for name in files}
        values |= {k: v(wildcards) if callable(v) else v for k, v in arguments.items()}
        pooled = "compute" in files or stage in PER_VIDEO
        hand_over = [COURTSIDE[0], *HAND_OVER] if pooled else []
        return [*hand_over, *COURTSIDE, "stage", stage, json.dumps(to_jsonable_python(values))]

    return signed(make)


def made_with(stage, **settings):
    """The parameter that Snakemake does track: the stage's version and settings."""
    # Braces would be taken for wildcards.
    return json.dumps(identity(stage, **settings), sort_keys=True).translate(
        str.maketrans("{}", "()")
    )


def trained_with(settings):
    return made_with("train", code=source_of(settings.model), **settings.training_arguments)


def training_call(settings, folder):
    return call(
        f"train_{settings.family}",
        *["train", "validation", "compute"],
        features=CLIPS,
        folder=folder,
        **settings.training_arguments,
    )


@signed
def video_content(wildcards):
    return "simulated" if SIMULATED else fingerprint(source(wildcards))


def imported_content(wildcards):
    return IMPORTED.stamp() if IMPORTED else None


def unless_stale(name, stage, **settings):
    """An input that is newer than a cache from other settings, of which Snakemake has no record.

    That happens when `results/` is moved without `.snakemake/`.
    """
    wanted = identity(stage, **settings)

    def check(wildcards):
        path = Path(cache(name, wildcards.video))
        if path.exists() and not workflow.persistence.metadata(
            IOFile(str(path), rules.decode.rule)
        ):
            header = Cache(path).header
            replaced = (
                stage == "decode"
                and not SIMULATED
                and video_content(wildcards) != header.fingerprint
            )
            if replaced or header.settings != wanted:
                MARKER.touch()
                return str(MARKER)
        return ancient(str(MARKER))

    return signed(check)
