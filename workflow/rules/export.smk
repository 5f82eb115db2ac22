# Results in the formats of other tools.


rule export_tracks:
    """Write the tracks in MOTChallenge's format."""
    input:
        frames=cache("frames"),
        entities=cache("entities"),
    output:
        "results/tracks/{video}.txt",
    log:
        "logs/export_tracks/{video}.log",
    group:
        if_short("telling")
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory("export_tracks"),
        runtime=minutes("export_tracks"),
    params:
        made_with("export_tracks"),
        call=call("export_tracks", "frames", "entities", "output"),
    shell:
        STAGE


rule tracks:
    input:
        lambda wildcards: expand(rules.export_tracks.output, video=usable_videos()),
