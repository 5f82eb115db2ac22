# Which files each target stands for, once it is known which videos can be read.

from courtside.corpus.annotations import read_annotations
from courtside.corpus.splits import scored_references

ONLY_CLIPS = SETTINGS.reads_only_clips
READ_BY = {
    "narrator": ["descriptors", "regions", "clips"],
    "geometry": ["frames", "detections", "flow", "entities", "descriptors"],
    "dense": ["clips"],
    "baseline": ["clips"],
}
PERCEIVED = ["detections", "flow", "entities", "poses", "descriptors", "regions"]
CACHES = ["frames", *([] if ONLY_CLIPS else PERCEIVED), "clips"]
MODEL = f"results/models/{SETTINGS.model.replace(':', '.')}"
MODEL_FILES = ["weights.safetensors", "vocabulary.json", "settings.json"]
TRAINED_MODEL = [f"{MODEL}/{name}" for name in MODEL_FILES]
# A user's checkpoint is tracked by its content, as videos are.
MODEL_INPUT = [] if SETTINGS.checkpoint else TRAINED_MODEL

REFERENCES = scored_references(ANNOTATIONS) if ANNOTATIONS else 1
TEST_SPLITS = [f"results/splits/test{f'_{n+1}' if n else ''}.json" for n in range(REFERENCES)]
NOT_HELD_OUT = "results/splits/not_held_out.txt"
CAPTIONED_SPLIT = TEST_SPLITS if ANNOTATIONS and SETTINGS.captions.split == "test" else []
CAPTIONING = {
    "features": CLIPS,
    "checkpoint": SETTINGS.checkpoint or MODEL,
    "settings": SETTINGS.captions,
    "trusted": SETTINGS.model,
}
TEST_SCORES = [SCORES, TRUE_EVENT_SCORES, *[PROPOSAL_SCORES] * ONLY_CLIPS] if TIMED else [SCORES]


def caches_of(videos, names):
    return [MANIFEST] if IMPORTED else [cache(name, video) for video in videos() for name in names]


def all_caches(wildcards):
    return caches_of(usable_videos, CACHES)


def annotated_caches(wildcards, settings=SETTINGS):
    names = READ_BY[settings.family]
    return caches_of(lambda: filter(ANNOTATED.__contains__, usable_videos()), names)


def dense_model(wildcards):
    if not ONLY_CLIPS:
        refuse("Only the dense captioner and the baselines rank their events. Set model=dense.")
    return MODEL_INPUT


def test_events():
    files = checkpoints.splits.get().output.test
    return [pair for path in files for pair in read_annotations(Path(path)).items()]


def captioned_videos():
    tested = dict(test_events()) if CAPTIONED_SPLIT else VIDEOS
    return [video for video in usable_videos() if video in tested]


def all_scores(wildcards):
    """One game cannot be split, and is then trained on and captioned but not scored."""
    if not ANNOTATIONS:
        return []
    usable = set(usable_videos())
    return TEST_SCORES if any(a.events for v, a in test_events() if v in usable) else []


def all_overlays(wildcards):
    if IMPORTED:
        refuse("Overlays need videos, and imported features have none.")
    return expand(rules.overlay.output, video=captioned_videos())


def all_previews(wildcards):
    return [] if IMPORTED else expand(rules.preview.output, video=captioned_videos())


def print_summary():
    from courtside.report.summary import summarise

    current = {Path(path) for job in workflow.dag.jobs for path in job.output}
    print(f"\n{summarise(RESULTS, current)}\n")
    if not CAN_CAPTION:
        print(
            "There are no captions: set annotations=FILE to train a model, or checkpoint=FOLDER. "
            "The shipped narrator needs neither, only videos at an fps of 10 or more."
        )
    elif Path(TEST_SPLITS[0]) in current and not all_scores(None):
        print("There are no scores: the test split has no readable video with events.")


def print_failure():
    print(
        "\nThe run stopped. If a job failed, the first ERROR above says why, and each job's log is in "
        f"{Path('logs').absolute()}.\nWhat was finished is kept: the same command goes on from there.",
        file=sys.stderr,
    )
