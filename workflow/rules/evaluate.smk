"""Scores on the test split: of the whole model, and of its sentences for the annotated events."""

from courtside.corpus.splits import make_splits, splittable

TEST_SPLIT = "results/splits/test.json"


def all_scores(wildcards):
    """One game cannot be split, and is then trained on and captioned but not scored."""
    if not ANNOTATIONS:
        return []
    usable = set(usable_videos())
    test = make_splits(splittable(ANNOTATED, usable), SETTINGS.splits, SETTINGS.seed)["test"]
    return [SCORES, TRUE_EVENT_SCORES] if usable.intersection(test) else []


def scoring(**options):
    settings = dict(SETTINGS.evaluate, seed=SETTINGS.seed)
    return call("evaluate", "predictions", "output", references=[TEST_SPLIT], **settings, **options)


rule score:
    input:
        TEST_SPLIT,
        predictions=PREDICTIONS,
    output:
        SCORES,
    log:
        "logs/score.log",
    conda:
        ENVIRONMENT
    params:
        made_with("evaluate", settings=SETTINGS.evaluate, seed=SETTINGS.seed),
        call=scoring(),
    shell:
        STAGE


rule caption_true_events:
    input:
        annotated_caches,
        MODEL_INPUT,
        videos=MANIFEST,
        annotations=TEST_SPLIT,
    output:
        "results/true_events/predictions.json",
    log:
        "logs/caption_true_events.log",
    conda:
        ENVIRONMENT
    threads: SETTINGS.threads
    params:
        made_with("caption", settings=SETTINGS.captions, checkpoint=SETTINGS.checkpoint),
        call=call(
            "caption_true_events",
            *["videos", "annotations", "output", "compute"],
            features=FEATURES,
            checkpoint=CHECKPOINT,
            settings=SETTINGS.captions,
        ),
    shell:
        STAGE


use rule score as score_true_events with:
    input:
        TEST_SPLIT,
        predictions=rules.caption_true_events.output[0],
    output:
        TRUE_EVENT_SCORES,
    log:
        "logs/score_true_events.log",
    params:
        made_with("evaluate", settings=SETTINGS.evaluate, seed=SETTINGS.seed),
        call=scoring(true_events=True),
