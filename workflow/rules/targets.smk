# Which files each target stands for, once it is known which videos can be read.

from courtside.corpus.annotations import read_annotations

CACHES = "frames detections flow entities poses descriptors regions clips".split()
MODEL = f"results/models/{SETTINGS.model}"
MODEL_FILES = ["weights.safetensors", "vocabulary.json", "settings.json"]
TEST_SPLIT = "results/splits/test.json"


def all_caches(wildcards):
    return [cache(name, video) for video in usable_videos() for name in CACHES]


def trained_model(wildcards):
    return [f"{MODEL}/{name}" for name in MODEL_FILES]


def narrator_caches(video):
    return [cache(name, video) for name in ("descriptors", "regions", "clips")]


def annotated_caches(wildcards):
    return [
        path for video in usable_videos() if video in ANNOTATED for path in narrator_caches(video)
    ]


def all_scores(wildcards):
    """One game cannot be split, and is then trained on and captioned but not scored."""
    if not ANNOTATIONS:
        return []
    test = read_annotations(Path(checkpoints.splits.get().output.test))
    can_score = any(test[video].events for video in usable_videos() if video in test)
    return [SCORES, TRUE_EVENT_SCORES] if can_score else []


def all_overlays(wildcards):
    return expand(rules.overlay.output, video=usable_videos())


def print_summary():
    from courtside.report.summary import summarise

    current = {Path(path) for job in workflow.dag.jobs for path in job.output}
    print(f"\n{summarise(RESULTS, current)}\n")
    if not CAN_CAPTION:
        print("There are no captions: set annotations=FILE to train a model, or checkpoint=FOLDER.")
    elif Path(TEST_SPLIT) in current and not all_scores(None):
        print("There are no scores: the test split has no readable video with events.")
