# What the studies ask for, and where each of their runs is kept.

from courtside.experiments.plan import plan_studies

EXPERIMENTS = SETTINGS.experiments
SEEDS = list(range(SETTINGS.seed, SETTINGS.seed + EXPERIMENTS.seeds))
FOLDS = range(1, (EXPERIMENTS.folds or 1) + 1)
FOLD = "results/experiments/splits/fold{fold}"
STUDY = "results/experiments/{study}"
SEED = f"{STUDY}/runs/{{run}}/seed{{seed}}"
RUN = f"{SEED}/fold{{fold}}"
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
