# Captions, from the trained model or from `checkpoint`.

CHECKPOINT = SETTINGS.checkpoint or MODEL
# A user's checkpoint is tracked by its content, as videos are.
MODEL_INPUT = [] if SETTINGS.checkpoint else trained_model


rule caption:
    input:
        narrator_caches("{video}"),
        MODEL_INPUT,
    output:
        multiext("results/captions/{video}", ".json", ".vtt", ".srt"),
    log:
        "logs/caption/{video}.log",
    conda:
        ENVIRONMENT
    threads: SETTINGS.threads
    params:
        made_with("caption", settings=SETTINGS.captions, checkpoint=SETTINGS.checkpoint),
        call=call(
            "caption",
            *["output", "compute"],
            features=lambda wildcards: Path(FEATURES, wildcards.video),
            checkpoint=CHECKPOINT,
            settings=SETTINGS.captions,
        ),
    shell:
        STAGE


rule predictions:
    input:
        lambda wildcards: expand(rules.caption.output, video=usable_videos()),
        videos=MANIFEST,
    output:
        PREDICTIONS,
    log:
        "logs/predictions.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("predictions", "videos", "output", captions="results/captions"),
    shell:
        STAGE
