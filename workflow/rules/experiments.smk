# Comparisons: every system of every study, for each seed and fold, and then tables and plots.

from courtside.experiments.plan import plan_studies

EXPERIMENTS = SETTINGS.experiments
SEEDS = list(range(SETTINGS.seed, SETTINGS.seed + EXPERIMENTS.seeds))
FOLDS = range(1, (EXPERIMENTS.folds or 1) + 1)
FOLD = "results/experiments/splits/fold{fold}"
STUDY = "results/experiments/{study}"
SEED = STUDY + "/runs/{run}/seed{seed}"
RUN = SEED + "/fold{fold}"
RUN_LOG = "logs/experiments/{study}/{run}/seed{seed}"
FOLD_TESTS = [f"{FOLD}/test.json"] if EXPERIMENTS.folds else TEST_SPLITS
FOLDING = dict(
    folds=EXPERIMENTS.folds, validation=SETTINGS.splits.validation, seed=SPLITTING["seed"]
)
JUDGING = dict(protocol=SETTINGS.evaluate.protocol, verbs=SETTINGS.evaluate.verbs)


wildcard_constraints:
    study=r"[a-z0-9-]+",
    run=r"[a-z0-9-]+",
    seed=r"\d+",
    fold=r"\d+",


@remembered
def plans():
    """Studies are read only if a target needs them."""
    annotations(None)
    try:
        return plan_studies(config, SETTINGS, TIMED)
    except CourtsideError as error:
        refuse(error)


def planned(wildcards):
    plan = plans().get(wildcards.study)
    if not plan or wildcards.get("run", "blind") not in ("blind", *plan.runs):
        known = (f"{name} ({', '.join(own.runs)})" for name, own in plans().items())
        refuse(f"No such experiment is planned. There are: {'; '.join(known)}.")
    return plan


def run_of(wildcards):
    return planned(wildcards).runs[wildcards.run]


def settings_of(wildcards):
    return run_of(wildcards).settings.model_copy(update={"seed": int(wildcards.seed)})


def caches_of_run(wildcards):
    return annotated_caches(wildcards, settings_of(wildcards))


def split_of_run(name):
    return lambda wildcards: (
        f"{FOLD.format(**wildcards)}/{'shuffled_' * run_of(wildcards).shuffled}{name}.json"
    )


def borrowed_events(wildcards):
    donor = run_of(wildcards).events
    return [f"{RUN.format(**dict(wildcards, run=donor))}/predictions"] if donor else []


def predicting(wildcards):
    return {
        "settings": settings_of(wildcards).captions,
        "shuffled": run_of(wildcards).shuffled,
        "top": EXPERIMENTS.top,
        "overlap": SETTINGS.ranking.proposal_overlap,
    }


def all_tables(wildcards):
    return expand(f"{STUDY}/table.md", study=plans())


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
        RUN_LOG + "/train_{fold}.log",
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
        RUN_LOG + "/predict_{fold}.log",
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
        directory(RUN.replace("{run}", "blind") + "/predictions"),
    log:
        RUN_LOG.replace("{run}", "blind") + "/predict_{fold}.log",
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
        RUN_LOG + "/score.log",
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
