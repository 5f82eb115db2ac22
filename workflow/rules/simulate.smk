# Simulated plays: the input when no videos are given.


rule simulate:
    output:
        video="results/simulated/videos/{video}.mp4",
        truth="results/simulated/truth/{video}.h5",
    log:
        "logs/simulate/{video}.log",
    group:
        if_short("indexing")
    conda:
        ENVIRONMENT
    threads: video_threads
    resources:
        mem_mb=memory("simulate"),
        runtime=minutes("simulate"),
    params:
        made_with("simulate", seed=SETTINGS.simulation.seed),
        call=call(
            "simulate",
            "video",
            "truth",
            "compute",
            number=lambda wildcards: PLAYS[wildcards.video],
            seed=SETTINGS.simulation.seed,
        ),
    shell:
        STAGE


rule simulate_annotations:
    output:
        "results/simulated/annotations.json",
    log:
        "logs/simulate_annotations.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        made_with("simulate", settings=SETTINGS.simulation),
        call=call("simulate_annotations", "output", numbers=PLAYS, seed=SETTINGS.simulation.seed),
    shell:
        STAGE
