# With `features`, these take the place of the rules for each video.


checkpoint manifest:
    output:
        MANIFEST,
    log:
        "logs/manifest.log",
    conda:
        ENVIRONMENT
    params:
        made_with("splits", **ANNOTATION_FILES),
        imported_content,
        call=call("import_features", "output", features=CLIPS, annotations=ANNOTATIONS),
    shell:
        STAGE


rule caption_imported:
    input:
        MODEL_INPUT,
        videos=MANIFEST,
        only=CAPTIONED_SPLIT,
    output:
        PREDICTIONS,
        captions=directory("results/captions"),
    log:
        "logs/caption.log",
    conda:
        ENVIRONMENT
    threads: SETTINGS.compute.threads
    resources:
        gpu=gpus("caption_imported"),
    params:
        made_with("caption", settings=SETTINGS.captions, checkpoint=SETTINGS.checkpoint),
        imported_content,
        call=call(
            "caption_imported", *["videos", "only", "captions", "output", "compute"], **CAPTIONING
        ),
    shell:
        STAGE
