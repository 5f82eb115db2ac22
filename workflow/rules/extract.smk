# The rules for each video, made from the stage table, and the list of videos that can be read.


include: "stages.smk"


for stage in VIDEO_STAGES:

    rule:
        name:
            stage.name
        input:
            marker_if_stale(stage),
            [fetched(name) for name in stage.weights(SETTINGS)],
            [cache(name) for name in stage.caches] or (source if SIMULATED else []),
            **under_results(stage.other_inputs(SETTINGS)),
        output:
            cache(stage.cache) if stage.cache else list(under_results(stage.files).values()),
        log:
            f"logs/{stage.name}/{{video}}.log",
        # In the table's order, a follower's own job finds its work done.
        priority: len(VIDEO_STAGES) - VIDEO_STAGES.index(stage) if stage.cache else 0
        group:
            if_short(stage.group)
        conda:
            environment(stage.backend(SETTINGS))
        threads: video_threads if stage.video else 1
        resources:
            mem_mb=memory(stage.name),
            runtime=minutes(stage.name),
            gpu=gpus(stage.name),
        params:
            made_with(stage.name, **stage.arguments(SETTINGS)),
            *([] if stage.caches else [video_content]),
            call=video_command(stage),
        shell:
            STAGE


checkpoint manifest:
    input:
        [cache("frames", video) for video in VIDEOS],
    output:
        MANIFEST,
    log:
        "logs/manifest.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        lambda wildcards: VIDEOS,
        call=call("manifest", "output", features=FEATURES),
    shell:
        STAGE


rule tracks:
    input:
        lambda wildcards: expand(rules.export_tracks.output, video=usable_videos()),


rule fetch_weights:
    output:
        "results/weights/{name}.txt",
    log:
        "logs/fetch/{name}.log",
    # Until it is done, only the stages that should share another's decoding could run.
    priority: len(VIDEO_STAGES) + 1
    localrule: True
    conda:
        lambda wildcards: environment("." in wildcards.name)
    params:
        call=call("fetch", "output", name=lambda wildcards: wildcards.name),
    shell:
        STAGE


rule fetch_encoder:
    output:
        "results/weights/timm/{encoder}.json",
    log:
        "logs/fetch_encoder/{encoder}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        call=call("fetch_encoder", "output", name=lambda wildcards: wildcards.encoder),
    shell:
        STAGE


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
