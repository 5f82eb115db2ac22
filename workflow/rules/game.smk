# From caches to plays, and the report that shows them.

REPORT = "results/report/index.html"
SCORE_TITLES = {
    SCORES: "On the test split",
    TRUE_EVENT_SCORES: "Sentences at the annotated times",
    PROPOSAL_SCORES: "The top 100 proposals",
}


if not IMPORTED:

    rule caption:
        input:
            [cache(name) for name in SETTINGS.spec.caches],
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
            mem_mb=memory("predict"),
            runtime=minutes("predict"),
            gpu=gpus("predict"),
        params:
            predicted_with(),
            call=call(
                "predict",
                "compute",
                videos=lambda wildcards: [wildcards.video],
                outputs={"captions": "results/captions"},
                **CAPTIONING,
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


rule report:
    """The other pages are written beside the index."""
    input:
        CAPTIONS,
        MODEL_INPUT,
        all_previews,
        all_scores,
        [] if ONLY_CLIPS else all_overlays,
        videos=MANIFEST,
        only=CAPTIONED_SPLIT,
        splits=expand("results/splits/{name}.json", name=SPLITS if ANNOTATIONS else []),
    output:
        REPORT,
    log:
        "logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        made_with("report", title=SETTINGS.report.title),
        call=call(
            "report",
            *["videos", "only", "splits", "output"],
            captions="results/captions",
            checkpoint=CAPTIONING["checkpoint"],
            title=SETTINGS.report.title,
            scores=lambda wildcards: {SCORE_TITLES[path]: path for path in all_scores(wildcards)},
            overlays=None if ONLY_CLIPS else "results/overlays",
            start=SETTINGS.start,
            imported=bool(IMPORTED),
        ),
    shell:
        STAGE
