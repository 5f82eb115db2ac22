# What people look at.


rule overlay:
    input:
        frames=cache("frames"),
        entities=cache("entities"),
        poses=cache("poses"),
        captions="results/captions/{video}.json" if CAN_CAPTION else [],
    output:
        "results/overlays/{video}.mp4",
    log:
        "logs/overlay/{video}.log",
    group:
        if_short("telling")
    conda:
        ENVIRONMENT
    threads: video_threads
    resources:
        mem_mb=memory("overlay"),
        runtime=minutes("overlay"),
    params:
        made_with("overlay", settings=SETTINGS.overlay, descriptors=SETTINGS.descriptors),
        call=call(
            "overlay",
            *["frames", "entities", "poses", "captions", "output", "compute"],
            video=source,
            settings=SETTINGS.overlay,
            min_confidence=SETTINGS.descriptors.min_confidence,
        ),
    shell:
        STAGE
