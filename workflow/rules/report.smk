# What people look at.

REPORT = "results/report/index.html"
COPYING = dict(
    size=SETTINGS.report.size, sound=SETTINGS.report.sound, start=SETTINGS.start, end=SETTINGS.end
)
SCORE_TITLES = {
    SCORES: "On the test split",
    TRUE_EVENT_SCORES: "Sentences at the annotated times",
    PROPOSAL_SCORES: "The top 100 proposals",
}


rule overlay:
    input:
        frames=cache("frames"),
        entities=cache("entities"),
        poses=cache("poses"),
        captions="results/captions/{video}.json" if CAN_CAPTION else [],
    output:
        "results/overlays/{video}.mp4",
    log:
        "logs/overlay/{video}.log",
    group:
        if_short("telling")
    conda:
        ENVIRONMENT
    threads: video_threads
    resources:
        mem_mb=memory("overlay"),
        runtime=minutes("overlay"),
    params:
        made_with("overlay", settings=SETTINGS.overlay, descriptors=SETTINGS.descriptors),
        call=call(
            "overlay",
            *["frames", "entities", "poses", "captions", "output", "compute"],
            video=source,
            settings=SETTINGS.overlay,
            min_confidence=SETTINGS.descriptors.min_confidence,
        ),
    shell:
        STAGE


rule preview:
    input:
        cache("frames"),
    output:
        "results/report/media/{video}.mp4",
        poster="results/report/media/{video}.jpg",
    log:
        "logs/preview/{video}.log",
    group:
        if_short("telling")
    conda:
        ENVIRONMENT
    threads: video_threads
    resources:
        mem_mb=memory("preview"),
        runtime=minutes("preview"),
    params:
        made_with("preview", **COPYING),
        call=call("preview", "output", "poster", "compute", video=source, **COPYING),
    shell:
        STAGE


rule report:
    """The other pages are written beside the index."""
    input:
        PREDICTIONS,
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
