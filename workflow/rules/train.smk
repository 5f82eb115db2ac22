# Splitting the annotations, and training a model.


SPLITTING = {
    "settings": SETTINGS.splits,
    "seed": SETTINGS.seed if SETTINGS.splits.seed is None else SETTINGS.splits.seed,
    "checkpoint": SETTINGS.checkpoint,
}


checkpoint splits:
    input:
        annotations if SIMULATED else [],
        videos=MANIFEST,
    output:
        train="results/splits/train.json",
        validation="results/splits/validation.json",
        test="results/splits/test.json",
        missing="results/splits/missing.txt",
    log:
        "logs/splits.log",
    # It can find mistakes, which should not wait for hours of extraction.
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    params:
        made_with("splits", annotations=SETTINGS.annotations, **SPLITTING),
        call=call(
            "splits",
            *["videos", "train", "validation", "test", "missing"],
            annotations=annotations,
            features=FEATURES,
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
    threads: SETTINGS.threads
    params:
        made_with(
            "train", network=SETTINGS.narrator, training=SETTINGS.training, seed=SETTINGS.seed
        ),
        call=call(
            "train",
            *["train", "validation", "compute"],
            features=FEATURES,
            folder=MODEL,
            network=SETTINGS.narrator,
            training=SETTINGS.training,
            seed=SETTINGS.seed,
        ),
    shell:
        STAGE
