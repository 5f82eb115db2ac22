# From a video to its players, ball and motion. Each rule writes one cache.


include: "backends.smk"


DECODING = dict(fps=SETTINGS.fps, settings=SETTINGS.decode, start=SETTINGS.start, end=SETTINGS.end)


rule fetch_weights:
    output:
        "results/weights/{name}.txt",
    log:
        "logs/fetch/{name}.log",
    localrule: True
    conda:
        lambda wildcards: environment(wildcards.name.partition(".")[0])
    params:
        call=call("fetch", "output", name=lambda wildcards: wildcards.name),
    shell:
        STAGE


rule decode:
    """Index the sampled frames and the camera cuts."""
    input:
        unless_stale("frames", "decode", **DECODING),
        source if SIMULATED else [],
    output:
        cache("frames"),
    log:
        "logs/decode/{video}.log",
    priority: 1
    group:
        if_short("indexing")
    conda:
        ENVIRONMENT
    threads: video_threads
    resources:
        mem_mb=memory("decode"),
        runtime=minutes("decode"),
    params:
        made_with("decode", **DECODING),
        video_content,
        call=call("decode", "output", "compute", video=source, **DECODING),
    shell:
        STAGE


rule segment:
    """Find players, referees, the ball and the rim."""
    input:
        unless_stale("detections", "segment", settings=SETTINGS.segment),
        weights_for(SETTINGS.segment),
        frames=cache("frames"),
    output:
        cache("detections"),
    log:
        "logs/segment/{video}.log",
    priority: 1
    group:
        if_short("extraction")
    conda:
        environment(SETTINGS.segment.backend)
    threads: video_threads
    resources:
        mem_mb=memory("segment"),
        runtime=minutes("segment"),
        gpu=gpus("segment"),
    params:
        made_with("segment", settings=SETTINGS.segment),
        call=call("segment", "frames", "output", "compute", video=source, settings=SETTINGS.segment),
    shell:
        STAGE


rule flow:
    """Measure motion, and take the camera's out of it."""
    input:
        unless_stale("flow", "flow", settings=SETTINGS.flow),
        weights_for(SETTINGS.flow),
        frames=cache("frames"),
        detections=cache("detections"),
    output:
        cache("flow"),
    log:
        "logs/flow/{video}.log",
    priority: 1
    group:
        if_short("extraction")
    conda:
        environment(SETTINGS.flow.backend)
    threads: video_threads
    resources:
        mem_mb=memory("flow"),
        runtime=minutes("flow"),
        gpu=gpus("flow"),
    params:
        made_with("flow", settings=SETTINGS.flow),
        call=call(
            "flow",
            "frames",
            "detections",
            "output",
            "compute",
            video=source,
            settings=SETTINGS.flow,
        ),
    shell:
        STAGE


rule track:
    """Follow teams, players, the ball and its holder."""
    input:
        unless_stale("entities", "track", settings=SETTINGS.track),
        frames=cache("frames"),
        detections=cache("detections"),
        flow=cache("flow"),
    output:
        cache("entities"),
    log:
        "logs/track/{video}.log",
    priority: 1
    group:
        if_short("extraction")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory("track"),
        runtime=minutes("track"),
    params:
        made_with("track", settings=SETTINGS.track),
        call=call("track", "frames", "detections", "flow", "output", settings=SETTINGS.track),
    shell:
        STAGE


rule pose:
    """Find each player's joints."""
    input:
        unless_stale("poses", "pose", settings=SETTINGS.pose),
        weights_for(SETTINGS.pose),
        frames=cache("frames"),
        entities=cache("entities"),
    output:
        cache("poses"),
    log:
        "logs/pose/{video}.log",
    priority: 1
    group:
        if_short("extraction")
    conda:
        environment(SETTINGS.pose.backend)
    threads: video_threads
    resources:
        mem_mb=memory("pose"),
        runtime=minutes("pose"),
        gpu=gpus("pose"),
    params:
        made_with("pose", settings=SETTINGS.pose),
        call=call(
            "pose", "frames", "entities", "output", "compute", video=source, settings=SETTINGS.pose
        ),
    shell:
        STAGE


rule descriptors:
    """Describe the ten skeletons nearest the ball."""
    input:
        unless_stale("descriptors", "descriptors", settings=SETTINGS.descriptors),
        frames=cache("frames"),
        detections=cache("detections"),
        flow=cache("flow"),
        entities=cache("entities"),
        poses=cache("poses"),
    output:
        cache("descriptors"),
    log:
        "logs/descriptors/{video}.log",
    priority: 1
    group:
        if_short("extraction")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory("descriptors"),
        runtime=minutes("descriptors"),
    params:
        made_with("descriptors", settings=SETTINGS.descriptors),
        call=call(
            "descriptors",
            "frames",
            "detections",
            "flow",
            "entities",
            "poses",
            "output",
            settings=SETTINGS.descriptors,
        ),
    shell:
        STAGE


rule regions:
    """Pool image features over players and pairs of players."""
    input:
        unless_stale("regions", "regions", settings=SETTINGS.regions),
        fetched("resnet18"),
        frames=cache("frames"),
        detections=cache("detections"),
        entities=cache("entities"),
    output:
        cache("regions"),
    log:
        "logs/regions/{video}.log",
    group:
        if_short("extraction")
    conda:
        ENVIRONMENT
    threads: video_threads
    resources:
        mem_mb=memory("regions"),
        runtime=minutes("regions"),
        gpu=gpus("regions"),
    params:
        made_with("regions", settings=SETTINGS.regions),
        call=call(
            "regions",
            "frames",
            "detections",
            "entities",
            "output",
            "compute",
            video=source,
            settings=SETTINGS.regions,
        ),
    shell:
        STAGE


include: "export.smk"
