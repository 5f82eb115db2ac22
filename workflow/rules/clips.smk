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


def default_backbone():
    return [] if SETTINGS.clips.weights or SETTINGS.clips.names_timm_model else fetched("resnet18")


def encoder_receipt():
    """Not ancient: should a name come to stand for other weights, every video is embedded again."""
    if not SETTINGS.clips.needs_download:
        return []
    return ENCODER_RECEIPT.format(encoder=SETTINGS.clips.encoder)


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
        default_backbone(),
        receipt=encoder_receipt(),
        frames=cache("frames"),
    output:
        cache("clips"),
    log:
        "logs/clips/{video}.log",
    conda:
        ENVIRONMENT
    threads: SETTINGS.threads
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
