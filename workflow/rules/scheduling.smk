# Where jobs run, in which company, and with how many threads, how much memory and how much time.

import atexit
import gc
from contextlib import suppress
from functools import cache as remembered

from courtside.jobs import resources as needs
from courtside.jobs.calls import Call
from courtside.jobs.pool import Pool, visible_gpus
from courtside.video.length import Length

MOST_THREADS = 8
"""Beyond this, a stage waits for its decoder."""
COMPANIONS = {
    "segment": ["clips", "flow"] if SETTINGS.flow_joins_segment else ["clips"],
    "pose": ["regions"],
}
"""The stages that a job takes along while it has the video open, if they are due too."""
ON_GPU = {"segment", "regions", "clips", "caption"}
ON_GPU |= {"flow"} if SETTINGS.flow.backend != "dis" else set()
ON_GPU |= {"pose"} if SETTINGS.pose.backend != "blazepose" else set()
TRAINING = {"train_narrator", "train_geometry", "train_dense", "train_baseline"}
ON_GPU |= {"train", *TRAINING, "caption_true_events", "caption_imported", "rank"}
ON_GPU |= {"experiment_predict"}
BRIEF = Length(10, 1)

# Jobs live as long as the run. Searching them for garbage is a quarter of a large dry run.
gc.set_threshold(200_000)
atexit.register(gc.freeze)


def waiting_companions(call):
    if call.stage not in COMPANIONS:
        return []
    video, dag = Path(call.arguments["output"]).parent.name, workflow.dag
    # The scheduler changes these sets from another thread. Flow waits for the job that asks.
    waiting = [*dag.ready_jobs, *(job for job in list(dag.jobs) if job.rule is rules.flow.rule)]
    # Imported as a module, the rules may have other names.
    own = [getattr(rules, stage).rule for stage in COMPANIONS[call.stage]]
    jobs = (job for job in waiting if job.rule in own and dag.needrun(job))
    commands = (job.params.call for job in jobs if job.wildcards.video == video)
    return [Call(stage, json.loads(arguments)) for *_, stage, arguments in commands]


Pool(
    warm={*PER_VIDEO, *TRAINING, "experiment_predict"} if SETTINGS.warm else (),
    on_gpu=ON_GPU,
    gpus=visible_gpus() if SETTINGS.device in ("auto", "cuda") else (),
    companions=waiting_companions,
).open()


def on_a_cluster():
    return workflow.non_local_exec or workflow.remote_exec


@signed
def video_threads(wildcards):
    """On one machine, the videos share its cores evenly."""
    if SETTINGS.threads or on_a_cluster():
        return SETTINGS.threads or 2
    return max(min((workflow.resource_settings.cores or 1) // len(VIDEOS), MOST_THREADS), 1)


@remembered
def length_of(video):
    """It takes opening every video, which only a cluster's requests are worth."""
    from courtside.video.decoder import BrokenVideo
    from courtside.video.length import stated_length

    with suppress(BrokenVideo, KeyError):
        if not SIMULATED:
            return stated_length(VIDEOS[video], SETTINGS.start, SETTINGS.end)
    return BRIEF


def length(wildcards):
    return length_of(wildcards.video) if on_a_cluster() else BRIEF


def memory(stage):
    return signed(
        lambda wildcards, attempt: needs.memory_mb(stage, SETTINGS, length(wildcards), attempt)
    )


def minutes(stage):
    return signed(
        lambda wildcards, threads, attempt: needs.minutes(
            stage, SETTINGS, length(wildcards), threads, attempt
        )
    )


def gpus(stage):
    """A cluster is asked for a GPU only if `device` names one."""
    wanted = SETTINGS.device.startswith("cuda")
    return signed(lambda wildcards: int(wanted or not on_a_cluster())) if stage in ON_GPU else 0


def if_short(group):
    """Snakemake deletes all outputs of a group that fails, and so long videos are in none."""
    return signed(
        lambda wildcards: (
            group if on_a_cluster() and length(wildcards).seconds < needs.SHORT else None
        )
    )
