# From caches to plays and games, and the report that shows them.

REPORT = "results/report/index.html"
SCORE_TITLES = {
    SCORES: "On the test split",
    TRUE_EVENT_SCORES: "Sentences at the annotated times",
    PROPOSAL_SCORES: "The top 100 proposals",
}


CAPTION_FILES = multiext("results/captions/{video}", ".json", ".vtt", ".srt")
# A model whose plays have facts is captioned from its game, and any other directly.
PREDICTED = {"narrations": NARRATIONS} if TELLS_GAMES else {"captions": "results/captions"}


if not IMPORTED:

    rule:
        name:
            "narrate" if TELLS_GAMES else "caption"
        input:
            [cache(name) for name in (*SETTINGS.model_caches, *SETTINGS.spec.game_caches)],
            MODEL_INPUT,
        output:
            f"{NARRATIONS}/{{video}}.json" if TELLS_GAMES else CAPTION_FILES,
        log:
            f"logs/{'narrate' if TELLS_GAMES else 'caption'}/{{video}}.log",
        group:
            if_short("telling")
        conda:
            ENVIRONMENT
        threads: SETTINGS.compute.threads
        resources:
            mem_mb=memory("predict"),
            runtime=minutes("predict"),
            gpu=gpus("predict"),
        params:
            predicted_with(),
            call=call(
                "predict",
                "compute",
                videos=lambda wildcards: [wildcards.video],
                outputs=PREDICTED,
                **CAPTIONING,
            ),
        shell:
            STAGE

    rule game:
        input:
            lambda wildcards: [
                cache(name, video)
                for video in videos_of(wildcards)
                for name in ("frames", "scoreboard")
            ],
            narrations=narrations_of,
        output:
            "results/games/{game}.json",
        log:
            "logs/game/{game}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            made_with("game"),
            stated_about,
            call=call(
                "game",
                *["narrations", "output"],
                videos=videos_of,
                features=FEATURES,
                setup=lambda wildcards: SETUPS[GAMES[wildcards.game].file],
                corrections=SETTINGS.corrections if TELLS_GAMES else None,
            ),
        shell:
            STAGE

    if TELLS_GAMES:

        rule caption:
            input:
                game=game_of,
            output:
                CAPTION_FILES,
            log:
                "logs/caption/{video}.log",
            localrule: True
            conda:
                ENVIRONMENT
            params:
                made_with("caption"),
                call=call(
                    "caption",
                    *["game", "output"],
                    video=lambda wildcards: wildcards.video,
                    model=SETTINGS.model,
                ),
            shell:
                STAGE

    rule predictions:
        input:
            lambda wildcards: expand(rules.caption.output, video=captioned_videos()),
            videos=MANIFEST,
            only=CAPTIONED_SPLIT,
        output:
            PREDICTIONS,
        log:
            "logs/predictions.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            call=call("predictions", "videos", "only", "output", captions="results/captions"),
        shell:
            STAGE


rule report:
    """The other pages are written beside the index."""
    input:
        CAPTIONS,
        MODEL_INPUT,
        all_previews,
        all_scores,
        [] if ONLY_CLIPS else all_page_tracks,
        games=all_games if TELLS_GAMES else [],
        videos=MANIFEST,
        only=CAPTIONED_SPLIT,
        splits=expand("results/splits/{name}.json", name=SPLITS if ANNOTATIONS else []),
    output:
        REPORT,
    log:
        "logs/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        made_with("report", title=SETTINGS.report.title),
        call=call(
            "report",
            *["videos", "only", "splits", "games", "output"],
            captions="results/captions",
            checkpoint=CAPTIONING["checkpoint"],
            title=SETTINGS.report.title,
            scores=lambda wildcards: {SCORE_TITLES[path]: path for path in all_scores(wildcards)},
            start=SETTINGS.start,
            imported=bool(IMPORTED),
        ),
    shell:
        STAGE
