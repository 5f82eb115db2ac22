# Scores on the test split: of the whole model, and of its sentences for the annotated events.


SCORING = dict(SETTINGS.evaluate, seed=SETTINGS.seed)
SCORE_FILES = ["predictions", "references", "not_held_out", "output"]


rule score:
    input:
        references=TEST_SPLITS,
        not_held_out=NOT_HELD_OUT,
        predictions=PREDICTIONS,
    output:
        SCORES,
    log:
        "logs/score.log",
    conda:
        ENVIRONMENT
    params:
        made_with("evaluate", **SCORING),
        call=call("evaluate", *SCORE_FILES, **SCORING),
    shell:
        STAGE


rule caption_true_events:
    input:
        annotated_caches,
        MODEL_INPUT,
        videos=MANIFEST,
        annotations=TEST_SPLITS[0],
    output:
        "results/true_events/predictions.json",
    log:
        "logs/caption_true_events.log",
    conda:
        ENVIRONMENT
    threads: SETTINGS.compute.threads
    resources:
        gpu=gpus("caption_true_events"),
    params:
        made_with("caption", settings=SETTINGS.captions, checkpoint=SETTINGS.checkpoint),
        imported_content,
        call=call(
            "caption_true_events", *["videos", "annotations", "output", "compute"], **CAPTIONING
        ),
    shell:
        STAGE


use rule score as score_true_events with:
    input:
        references=TEST_SPLITS[:1],
        not_held_out=NOT_HELD_OUT,
        predictions=rules.caption_true_events.output[0],
    output:
        TRUE_EVENT_SCORES,
    log:
        "logs/score_true_events.log",
    params:
        made_with("evaluate", **SCORING),
        call=call("evaluate", *SCORE_FILES, true_events=True, **SCORING),
