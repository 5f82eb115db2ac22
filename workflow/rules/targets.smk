# Which files each target stands for, once it is known which videos can be read.

from courtside.corpus.annotations import read_annotations
from courtside.corpus.captions import file_stem
from courtside.corpus.manifest import usable_durations
from courtside.corpus.splits import scored_references
from courtside.runner.processes import interrupted
from courtside.stages.table import feature_caches
from courtside.weights.catalog import SHIPPED_CALIBRATION

ONLY_CLIPS = SETTINGS.reads_only_clips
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
TRUE_EVENTS = "results/true_events/predictions.json"
RANKED = "results/ranked/predictions.json"
PROPOSALS = "results/proposals/predictions.json"
CAPTIONS_RECEIPT = "results/captions/.made"
CAPTIONS = [PREDICTIONS, CAPTIONS_RECEIPT] if IMPORTED else [PREDICTIONS]
TEST_SCORES = [SCORES, TRUE_EVENT_SCORES] if TIMED else [SCORES]
if TIMED and SETTINGS.spec.ranks:
    TEST_SCORES.append(PROPOSAL_SCORES)


def predicted_with(**options):
    tracked = dict(settings=SETTINGS.captions, checkpoint=SETTINGS.checkpoint)
    if SETTINGS.spec.game_caches:
        tracked["calibration"] = SHIPPED_CALIBRATION
    return made_with("predict", **tracked, **options)


def predict_call(outputs, **arguments):
    """For the videos of the inputs `videos` and `only`."""
    shared = dict(CAPTIONING, outputs=outputs, start=SETTINGS.start)
    return call("predict", "videos", "only", "compute", **shared | arguments)


def caches_of(videos, names):
    return [MANIFEST] if IMPORTED else [cache(name, video) for video in videos() for name in names]


def all_caches(wildcards):
    return caches_of(usable_videos, feature_caches(SETTINGS))


def ranking_model(wildcards):
    if not SETTINGS.spec.ranks:
        refuse(f"model={SETTINGS.model} ranks no events. Set model=dense.")
    return MODEL_INPUT


def captioned_videos():
    if not CAPTIONED_SPLIT:
        return usable_videos()
    checkpoints.manifest.get()
    tested = checkpoints.splits.get().output.test
    return list(usable_durations(Path(MANIFEST), list(map(Path, tested))))


def can_score():
    """One game cannot be split, and is then trained on and captioned but not scored."""
    usable = usable_durations(Path(MANIFEST))
    references = (read_annotations(Path(path)).items() for path in TEST_SPLITS)
    return any(a.events for reference in references for video, a in reference if video in usable)


def all_scores(wildcards):
    if not ANNOTATIONS:
        return []
    checkpoints.manifest.get()
    checkpoints.splits.get()
    return TEST_SCORES if can_score() else []


def all_overlays(wildcards):
    if IMPORTED:
        refuse("Overlays need videos, and imported features have none.")
    return expand(rules.overlay.output, video=captioned_videos())


def all_previews(wildcards):
    return [] if IMPORTED else expand(rules.preview.output, video=captioned_videos())


def print_summary():
    from courtside.report.summary import summarise

    if Path(CAPTIONS_RECEIPT) in PLANNED:
        videos = usable_durations(Path(MANIFEST), list(map(Path, CAPTIONED_SPLIT)))
        PLANNED.update(RESULTS / f"captions/{file_stem(video)}.json" for video in videos)
    print(f"\n{summarise(RESULTS, PLANNED)}\n")
    if not CAN_CAPTION:
        print(
            "There are no captions: set annotations=FILE to train a model, or checkpoint=FOLDER. "
            "The shipped narrator needs neither, only videos, an fps of 10 or more and no other model."
        )
    elif Path(TEST_SPLITS[0]) in PLANNED and not can_score():
        print("There are no scores: the test split has no readable video with events.")


def print_failure():
    failure = (
        "The run stopped. If a job failed, the first ERROR above says why, and each job's log is in "
        f"{Path('logs').absolute()}."
    )
    print(
        f"\n{'The run was interrupted.' if interrupted.is_set() else failure}\n"
        "What was finished is kept: the same command goes on from there.",
        file=sys.stderr,
    )
