# Splitting the annotations, and training a model.


SPLITTING = {
    "settings": SETTINGS.splits,
    "seed": SETTINGS.split_seed,
    "instant": SETTINGS.instant,
    "checkpoint": SETTINGS.checkpoint,
    "start": SETTINGS.starting_weights,
}


checkpoint splits:
    input:
        annotations if SIMULATED else [],
        videos=MANIFEST,
    output:
        train="results/splits/train.json",
        validation="results/splits/validation.json",
        test=TEST_SPLITS,
        missing="results/splits/missing.txt",
        not_held_out=NOT_HELD_OUT,
    log:
        "logs/splits.log",
    # It can find mistakes, which should not wait for hours of extraction.
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    params:
        made_with("splits", **ANNOTATION_FILES, **SPLITTING),
        call=call(
            "splits",
            *["videos", "train", "validation", "test", "missing", "not_held_out"],
            annotations=annotations,
            features=None if IMPORTED else FEATURES,
            **SPLITTING,
        ),
    shell:
        STAGE


rule train_model:
    """An unfinished run is kept beside the outputs, undeclared, so that Snakemake leaves it there."""
    input:
        annotated_caches,
        train=rules.splits.output.train,
        validation=rules.splits.output.validation,
    output:
        [f"{MODEL}/{name}" for name in [*MODEL_FILES, "curves.csv"]],
    log:
        "logs/train.log",
    conda:
        ENVIRONMENT
    threads: SETTINGS.compute.threads
    resources:
        gpu=gpus("train"),
    params:
        trained_with(SETTINGS),
        imported_content,
        call=training_call(SETTINGS, MODEL),
    shell:
        STAGE
