# Captions, from the trained model or from `checkpoint`.


rule caption:
    input:
        [cache(name) for name in READ_BY[SETTINGS.family]],
        MODEL_INPUT,
    output:
        multiext("results/captions/{video}", ".json", ".vtt", ".srt"),
    log:
        "logs/caption/{video}.log",
    group:
        if_short("telling")
    conda:
        ENVIRONMENT
    threads: SETTINGS.compute.threads
    resources:
        mem_mb=memory("caption"),
        runtime=minutes("caption"),
        gpu=gpus("caption"),
    params:
        made_with("caption", settings=SETTINGS.captions, checkpoint=SETTINGS.checkpoint),
        call=call(
            "caption",
            *["output", "compute"],
            features=lambda wildcards: Path(FEATURES, wildcards.video),
            checkpoint=CAPTIONING["checkpoint"],
            settings=SETTINGS.captions,
            trusted=SETTINGS.model,
        ),
    shell:
        STAGE


rule predictions:
    input:
        lambda wildcards: expand(rules.caption.output, video=captioned_videos()),
        videos=MANIFEST,
        only=CAPTIONED_SPLIT,
    output:
        PREDICTIONS,
    log:
        "logs/predictions.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("predictions", "videos", "only", "output", captions="results/captions"),
    shell:
        STAGE
