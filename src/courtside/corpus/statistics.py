"""How dense and how rich in verbs a data set is (Yu et al., section 4.2 and Table 1)."""

from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from HanTa.HanoverTagger import HanoverTagger
from tqdm import tqdm

from courtside.basketball.events import Event
from courtside.corpus.annotations import Annotation
from courtside.corpus.vocabulary import words

PARTS_OF_SPEECH = {
    "noun": ("NN", "NP"),
    "verb": ("VV",),
    "auxiliary": ("VB", "VD", "VH", "VM"),
    "adjective": ("AJ",),
    "adverb": ("AV",),
    "pronoun": ("PN",),
    "determiner": ("AT", "DT", "DP"),
    "preposition": ("PR", "TO"),
    "conjunction": ("CJ",),
}
"""By the start of their tags in the British National Corpus. Be, do and have are auxiliaries."""
_PART_BY_TAG = {tag: part for part, tags in PARTS_OF_SPEECH.items() for tag in tags}


def describe_corpus(
    annotations: Sequence[Mapping[str, Annotation]], verbs: frozenset[str] | None = None
) -> dict[str, Any]:
    """A video in several files counts once for each. `verbs` are counted in the tagger's place.

    Figures that need a video's length are of the videos that state one.
    """
    videos = [video for file in annotations for video in file.values()]
    events = [event for video in videos for event in video.events]
    sentences = [words(event.sentence) for event in events]
    parts, total = _parts_of_speech(sentences), sum(map(len, sentences))
    counted = parts["verb"] if verbs is None else sum(w in verbs for s in sentences for w in s)
    timed = [(video.duration, video.events) for video in videos if video.duration]
    shares = [_covered([event], length) for length, story in timed for event in story]
    return {
        "videos": len(videos),
        "sentences": len(events),
        "words": total,
        "vocabulary": len({word for sentence in sentences for word in sentence}),
        "videos_without_duration": len(videos) - len(timed),
        "sentences_per_video": _ratio(len(events), len(videos)),
        "words_per_video": _ratio(total, len(videos)),
        "words_per_sentence": _ratio(total, len(events)),
        "seconds_per_sentence": _ratio(sum(max(e.end - e.start, 0) for e in events), len(events)),
        "percent_of_video_per_sentence": _ratio(100 * sum(shares), len(shares)),
        "percent_of_video_described": _ratio(
            100 * sum(_covered(story, length) for length, story in timed), len(timed)
        ),
        "sentences_per_second": _ratio(len(shares), sum(length for length, _ in timed)),
        "verbs_per_sentence": _ratio(counted, len(events)),
        "verb_ratio_percent": _ratio(100 * counted, total),
        "parts_of_speech_percent": {
            name: _ratio(100 * parts[name], total) for name in (*PARTS_OF_SPEECH, "other")
        },
    }


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _covered(events: Sequence[Event], duration: float) -> float:
    """The share of the video that is in at least one event."""
    starts, ends = np.reshape(sorted((e.start, e.end) for e in events), (-1, 2)).clip(0, duration).T
    reached = np.maximum.accumulate(np.append(0, ends))[:-1]
    return float((ends - np.maximum(starts, reached)).clip(0).sum() / duration)


def _parts_of_speech(sentences: Sequence[list[str]]) -> Counter[str]:
    # Given a bare name, it would unpickle a file of that name from the working directory.
    tagger = HanoverTagger(str(files("HanTa") / "morphmodel_en.pgz"))
    parts = Counter[str]()
    for sentence in tqdm(sentences, unit="sentence", delay=3, leave=False, disable=None):
        for tag in tagger.tag_sent([*sentence, "."], 0, casesensitive=False)[:-1]:
            parts[_PART_BY_TAG.get(tag[:2], "other")] += 1
    return parts
