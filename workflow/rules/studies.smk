# What a run or a study asks to be trained and scored, and where that is kept.

from courtside.experiments.layout import Role
from courtside.experiments.plan import Run, plan_studies
from courtside.settings.registry import source_of

SPLITTING = {
    "settings": SETTINGS.splits,
    "seed": SETTINGS.split_seed,
    "instant": SETTINGS.instant,
    "checkpoint": SETTINGS.checkpoint,
    "start": SETTINGS.starting_weights,
}
SCORING = dict(SETTINGS.evaluate, seed=SETTINGS.seed)
BESIDE_SCORES = dict(not_held_out=NOT_HELD_OUT, train="results/splits/train.json", videos=MANIFEST)
RANKING = dict(top=SETTINGS.ranking.top, first=SETTINGS.ranking.videos)
OVERLAP = SETTINGS.ranking.proposal_overlap

EXPERIMENTS = SETTINGS.experiments
SEEDS = list(range(SETTINGS.seed, SETTINGS.seed + EXPERIMENTS.seeds))
FOLDS = range(1, (EXPERIMENTS.folds or 1) + 1)
FOLD = "results/experiments/splits/fold{fold}"
STUDY = "results/experiments/{study}"
SEED = f"{STUDY}/runs/{{run}}/seed{{seed}}"
RUN = f"{SEED}/fold{{fold}}"
RUN_LOG = "logs/experiments/{study}/{run}/seed{seed}"
FOLD_TESTS = [f"{FOLD}/test.json"] if EXPERIMENTS.folds else TEST_SPLITS
FOLDING = dict(folds=EXPERIMENTS.folds, share=SETTINGS.splits.validation, seed=SETTINGS.split_seed)
KINDS = ["learned", "true", "proposals"]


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
        known = (f"{name} ({', '.join(plan.runs)})" for name, plan in plans().items())
        refuse(f"No such experiment is planned. There are: {'; '.join(known)}.")
    return plan


def run_of(wildcards):
    return planned(wildcards).runs[wildcards.run] if wildcards.get("run") else Run(SETTINGS)


def settings_of(wildcards):
    seed = int(wildcards.get("seed", SETTINGS.seed))
    return run_of(wildcards).settings.model_copy(update={"seed": seed})


def annotated_caches(wildcards):
    names = settings_of(wildcards).model_caches
    return caches_of(lambda: filter(ANNOTATED.__contains__, usable_videos()), names)


def trained_with(wildcards):
    settings = settings_of(wildcards)
    return made_with("train", code=source_of(settings.model), **settings.training_arguments)


def score_call(kind, predictions, output, **options):
    references = [[path] for path in TEST_SPLITS]
    files = dict(predictions={kind: [predictions]}, references=references, outputs={kind: output})
    return call("score", *BESIDE_SCORES, **files, **SCORING, **options)


def marker_if_unsplit(wildcards):
    """Snakemake sees no change in a finished report that waits for splits which were never made."""
    return ancient(MARKER) if Path(TEST_SPLITS[0]).exists() else MARKER


def in_run(template):
    """For the arguments of a call, in which Snakemake fills in no wildcards."""
    return lambda wildcards: template.format(**wildcards)


def split_of_run(name):
    return lambda wildcards: (
        f"{FOLD}/shuffled_{name}.json" if run_of(wildcards).shuffled else f"{FOLD}/{name}.json"
    ).format(**wildcards)


def borrowed_events(wildcards):
    donor = run_of(wildcards).events
    return [f"{RUN}/predictions".format(**dict(wildcards, run=donor))] if donor else []


def study_call(run, **arguments):
    """It writes all that the system can make."""

    def outputs(wildcards):
        folder = f"{RUN}/predictions".format(**{"run": run, **wildcards})
        return {kind: f"{folder}/{kind}.json" for kind in [*KINDS, "model"]}

    return predict_call(outputs, top=EXPERIMENTS.top, overlap=OVERLAP, **arguments)


def role_of(wildcards):
    return Role(next(iter(borrowed_events(wildcards)), None), run_of(wildcards).shuffled)


def all_tables(wildcards):
    return expand(f"{STUDY}/table.md", study=plans())
