# Comparisons: every system of every study, for each seed and fold, and then tables and plots.


include: "studies.smk"


rule experiment_splits:
    input:
        videos=MANIFEST,
        train=rules.splits.output.train,
        validation=rules.splits.output.validation,
        test=TEST_SPLITS[0],
    output:
        expand(
            f"{FOLD}/{{name}}.json",
            name=["train", "validation", "test", "shuffled_train", "shuffled_validation"],
            allow_missing=True,
        ),
    log:
        "logs/experiments/splits/fold{fold}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        made_with("splits", **FOLDING),
        call=call(
            "experiment_splits",
            "videos",
            splits={
                name: f"results/splits/{name}.json" for name in ("train", "validation", "test")
            },
            folder=lambda wildcards: FOLD.format(**wildcards),
            fold=lambda wildcards: wildcards.fold,
            **FOLDING,
        ),
    shell:
        STAGE


rule experiment_train:
    input:
        caches_of_run,
        train=split_of_run("train"),
        validation=split_of_run("validation"),
    output:
        [f"{RUN}/model/{name}" for name in [*MODEL_FILES, "curves.csv"]],
    log:
        f"{RUN_LOG}/train_{{fold}}.log",
    conda:
        ENVIRONMENT
    threads: SETTINGS.compute.threads
    resources:
        gpu=gpus("train"),
    params:
        lambda wildcards: trained_with(settings_of(wildcards)),
        imported_content,
        call=lambda wildcards, input, output, threads: training_call(
            settings_of(wildcards), Path(output[0]).parent
        )(wildcards, input, output, threads),
    shell:
        STAGE


rule experiment_predict:
    input:
        caches_of_run,
        borrowed_events,
        rules.experiment_train.output,
        videos=MANIFEST,
        test=FOLD_TESTS,
    output:
        directory(f"{RUN}/predictions"),
    log:
        f"{RUN_LOG}/predict_{{fold}}.log",
    wildcard_constraints:
        run=r"(?!blind/)[a-z0-9-]+",
    conda:
        ENVIRONMENT
    threads: SETTINGS.compute.threads
    resources:
        gpu=gpus("experiment_predict"),
    params:
        lambda wildcards: made_with("caption", **predicting(wildcards)),
        call=lambda wildcards, input, output, threads: call(
            "experiment_predict",
            *["videos", "test", "output", "compute"],
            features=CLIPS,
            checkpoint=Path(output[0]).with_name("model"),
            events=next(iter(borrowed_events(wildcards)), None),
            trusted=settings_of(wildcards).model,
            **predicting(wildcards),
        )(wildcards, input, output, threads),
    shell:
        STAGE


rule experiment_blind:
    input:
        videos=MANIFEST,
        train=f"{FOLD}/train.json",
        test=FOLD_TESTS,
    output:
        directory(f"{RUN}/predictions".replace("{run}", "blind")),
    log:
        f"{RUN_LOG}/predict_{{fold}}.log".replace("{run}", "blind"),
    conda:
        ENVIRONMENT
    params:
        made_with("blind"),
        call=call(
            "experiment_blind",
            *["videos", "train", "test", "output"],
            seed=lambda wildcards: wildcards.seed,
        ),
    shell:
        STAGE


rule experiment_score:
    input:
        expand(FOLD_TESTS, fold=FOLDS),
        folds=expand(f"{RUN}/predictions", fold=FOLDS, allow_missing=True),
    output:
        directory(f"{SEED}/scored"),
    log:
        f"{RUN_LOG}/score.log",
    conda:
        ENVIRONMENT
    params:
        made_with("evaluate", **JUDGING),
        call=call(
            "experiment_score",
            *["folds", "output"],
            references=[expand(path, fold=FOLDS) for path in FOLD_TESTS],
            seed=lambda wildcards: wildcards.seed,
            **JUDGING,
        ),
    shell:
        STAGE


rule experiment_report:
    input:
        lambda wildcards: expand(
            f"{SEED}/scored",
            study=wildcards.study,
            run=[*planned(wildcards).runs, "blind"],
            seed=SEEDS,
        ),
    output:
        multiext(f"{STUDY}/", "table.md", "table.tex", "table.csv", "seeds.csv", "orderings.csv"),
        plots=directory(f"{STUDY}/plots"),
    log:
        "logs/experiments/{study}/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        lambda wildcards: made_with("tables", layout=repr(planned(wildcards).layout)),
        call=call(
            "experiment_report",
            "plots",
            layout=lambda wildcards: planned(wildcards).layout,
            runs=lambda wildcards: f"{STUDY.format(**wildcards)}/runs",
            folder=lambda wildcards: STUDY.format(**wildcards),
            seeds=SEEDS,
        ),
    shell:
        STAGE
