from snakemake.utils import min_version

min_version("9.27")


configfile: Path(str(workflow.current_basedir), "config.yaml")


include: "workflow/rules/common.smk"
include: "workflow/rules/targets.smk"
include: "workflow/rules/games.smk"
include: "workflow/rules/research.smk"


if not IMPORTED:

    include: "workflow/rules/extract.smk"


include: "workflow/rules/game.smk"


rule all:
    default_target: True
    input:
        all_caches,
        [] if ONLY_CLIPS else all_overlays,
        [REPORT] if CAN_CAPTION or (config.get("model") and not ONLY_CLIPS) else [],
        all_scores,


rule features:
    input:
        all_caches,


rule train:
    input:
        TRAINED_MODEL,


rule captions:
    input:
        CAPTIONS,
        # Snakemake would not remake a deleted file that only a finished job reads.
        lambda wildcards: [] if IMPORTED else expand(rules.caption.output, video=captioned_videos()),


rule games:
    input:
        all_games,


rule evaluate:
    input:
        TEST_SCORES,


rule ranked:
    input:
        RANKED_SCORES if ANNOTATIONS else RANKED,


rule experiments:
    input:
        all_tables,


rule overlays:
    input:
        all_overlays,


onstart:
    POOL.stop_on_signals()


onsuccess:
    BAR.close()
    remove_replaced_games()
    print_summary()
    print_unused_corrections()


onerror:
    POOL.close()
    BAR.close()
    note_changed_videos()
    print_failure()
