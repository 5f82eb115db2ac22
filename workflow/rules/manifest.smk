# The list of videos that can be read.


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
        lambda wildcards: relative_names(VIDEOS, VIDEO_FOLDER),
        call=call("manifest", "output", videos=VIDEO_FOLDER, features=FEATURES, only=list(PLAYS)),
    shell:
        STAGE
