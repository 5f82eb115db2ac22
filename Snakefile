from snakemake.utils import min_version

min_version("9.27")


configfile: Path(str(workflow.current_basedir), "config.yaml")


include: "workflow/rules/inputs.smk"
include: "workflow/rules/jobs.smk"
include: "workflow/rules/scheduling.smk"
include: "workflow/rules/targets.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/rank.smk"
include: "workflow/rules/experiments.smk"


if IMPORTED:

    include: "workflow/rules/imported.smk"

else:

    include: "workflow/rules/simulate.smk"
    include: "workflow/rules/extract.smk"
    include: "workflow/rules/clips.smk"
    include: "workflow/rules/manifest.smk"
    include: "workflow/rules/caption.smk"


include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        all_caches,
        [] if ONLY_CLIPS else all_overlays,
        [REPORT] if CAN_CAPTION else [],
        all_scores,


rule features:
    input:
        all_caches,


rule train:
    input:
        TRAINED_MODEL,


rule captions:
    input:
        PREDICTIONS,


rule evaluate:
    input:
        TEST_SCORES,


rule ranked:
    input:
        RANKED_SCORES if ANNOTATIONS else rules.rank.output,


rule experiments:
    input:
        all_tables,


rule overlays:
    input:
        all_overlays,


onstart:
    # The limit on job starts is for clusters. It leaves a timer running for every finished job,
    # and a few hundred of those keep a core busy.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    print_summary()


onerror:
    print_failure()
