# The dense captioner's long lists for the test split, and their scores.

PROPOSING = dict(top=100, overlap=SETTINGS.ranking.proposal_overlap, sentences=False)
RANKING = dict(top=SETTINGS.ranking.top, first=SETTINGS.ranking.videos)
RANK_FILES = ["videos", "only", "output", "compute"]


rule rank:
    input:
        annotated_caches if ANNOTATIONS else all_caches,
        dense_model,
        videos=MANIFEST,
        only=TEST_SPLITS if ANNOTATIONS else [],
    output:
        "results/ranked/predictions.json",
    log:
        "logs/rank.log",
    conda:
        ENVIRONMENT
    threads: SETTINGS.compute.threads
    resources:
        gpu=gpus("rank"),
    params:
        made_with("caption", settings=SETTINGS.captions, checkpoint=SETTINGS.checkpoint, **RANKING),
        imported_content,
        call=call("rank", *RANK_FILES, start=SETTINGS.start, **CAPTIONING, **RANKING),
    shell:
        STAGE


use rule rank as propose with:
    output:
        "results/proposals/predictions.json",
    log:
        "logs/propose.log",
    params:
        made_with("caption", checkpoint=SETTINGS.checkpoint, **PROPOSING),
        imported_content,
        call=call("rank", *RANK_FILES, **CAPTIONING, **PROPOSING),


use rule score as score_ranked with:
    input:
        references=TEST_SPLITS,
        not_held_out=NOT_HELD_OUT,
        predictions=rules.rank.output[0],
    output:
        RANKED_SCORES,
    log:
        "logs/score_ranked.log",
    params:
        made_with("evaluate", **SCORING),
        call=call("evaluate", *SCORE_FILES, only_available=bool(RANKING["first"]), **SCORING),


use rule score as score_proposals with:
    input:
        references=TEST_SPLITS,
        not_held_out=NOT_HELD_OUT,
        predictions=rules.propose.output[0],
    output:
        PROPOSAL_SCORES,
    log:
        "logs/score_proposals.log",
