# Features over time, from the chosen encoder.

from courtside.settings.clips import VIDEO_ENCODERS
from courtside.weights.timm_models import find_model, hub_repository

ENCODER_RECEIPT = "results/weights/timm/{encoder}.json"

try:
    if SETTINGS.clips.names_timm_model:
        TIMM_MODEL = find_model(SETTINGS.clips.encoder, VIDEO_ENCODERS)
        if SETTINGS.clips.needs_download:
            hub_repository(TIMM_MODEL)
except CourtsideError as error:
    refuse(error)


USES_BACKBONE = not (SETTINGS.clips.weights or SETTINGS.clips.names_timm_model)
OWN_RECEIPT = ENCODER_RECEIPT.format(encoder=SETTINGS.clips.encoder)


rule fetch_encoder:
    """Download a timm model into the user's cache."""
    output:
        ENCODER_RECEIPT,
    log:
        "logs/fetch_encoder/{encoder}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("fetch_encoder", "output", name=lambda wildcards: wildcards.encoder),
    shell:
        STAGE


rule clips:
    """Embed short clips, for event proposals."""
    input:
        unless_stale("clips", "clips", settings=SETTINGS.clips),
        fetched("resnet18") if USES_BACKBONE else [],
        # Not ancient: should a name come to stand for other weights, every video is embedded again.
        receipt=OWN_RECEIPT if SETTINGS.clips.needs_download else [],
        frames=cache("frames"),
    output:
        cache("clips"),
    log:
        "logs/clips/{video}.log",
    group:
        if_short("extraction")
    conda:
        ENVIRONMENT
    threads: video_threads
    resources:
        mem_mb=memory("clips"),
        runtime=minutes("clips"),
        gpu=gpus("clips"),
    params:
        made_with("clips", settings=SETTINGS.clips),
        call=call(
            "clips",
            "frames",
            "receipt",
            "output",
            "compute",
            video=source,
            settings=SETTINGS.clips,
        ),
    shell:
        STAGE
