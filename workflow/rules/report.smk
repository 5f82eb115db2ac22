"""What people look at."""


def all_overlays(wildcards):
    return expand(rules.overlay.output, video=usable_videos())


def print_summary():
    from courtside.report.summary import summarise

    current = {Path(path) for job in workflow.dag.jobs for path in job.output}
    print(f"\n{summarise(RESULTS, current)}\n")
    if not CAN_CAPTION:
        print("There are no captions: set annotations=FILE to train a model, or checkpoint=FOLDER.")
    elif ANNOTATIONS and Path(TEST_SPLIT) in current and not all_scores(None):
        print("There are no scores: no game could be left out for the test split.")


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
    conda:
        ENVIRONMENT
    threads: SETTINGS.threads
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
