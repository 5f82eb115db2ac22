# Features over time, from the chosen encoder.


rule clips:
    """Embed short clips, for event proposals."""
    input:
        unless_stale("clips", "clips", settings=SETTINGS.clips),
        fetched("resnet18"),
        frames=cache("frames"),
    output:
        cache("clips"),
    log:
        "logs/clips/{video}.log",
    conda:
        ENVIRONMENT
    threads: SETTINGS.threads
    params:
        made_with("clips", settings=SETTINGS.clips),
        call=call("clips", "frames", "output", "compute", video=source, settings=SETTINGS.clips),
    shell:
        STAGE
