# Scores on the test split: of the whole model, and of its sentences for the annotated events.


SCORING = dict(SETTINGS.evaluate, seed=SETTINGS.seed, references=[TEST_SPLIT])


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
        call=call("evaluate", "predictions", "output", **SCORING),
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
        call=call("evaluate", "predictions", "output", true_events=True, **SCORING),
