"""What the dense captioner's attributes are: categories of videos, or else frequent words."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from courtside.corpus.keys import match_keys, name_some
from courtside.corpus.vocabulary import words
from courtside.errors import CourtsideError
from courtside.files import read_json

_FUNCTION_WORDS = """
    a an the this that these those some any each every another other others all both several many
    i you he she it we they me him her us them my your his hers its our their one who which what
    himself herself itself themselves someone something there here it's he's she's they're
    am is are was were be been being has have had do does did will would can could
    and or but so as if than then while when where how because until not no also again very well
    of in on at to into onto from with without by for about over under up down out off around
    through after before behind between across along
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())


def content_words(sentences: Iterable[str], count: int) -> list[str]:
    """Those that the most sentences hold."""
    held = Counter(word for s in sentences for word in set(words(s)) - FUNCTION_WORDS)
    return sorted(held, key=lambda word: (-held[word], word))[:count]


def read_categories(
    path: Path, train: Collection[str], others: Iterable[str] = ()
) -> dict[str, list[str]]:
    """The categories of those of the videos that have any.

    The file is `{"video": ["category"]}`, or ActivityNet's or YouCook2's own list of videos.
    """
    content, videos = read_json(path), [*train, *others]
    entries = content.get("database", content) if isinstance(content, dict) else None
    if not isinstance(entries, dict):
        raise CourtsideError(f'{path}: no categories found. Expected {{"video": ["category"]}}.')
    categories = {
        video: names
        for video, key in match_keys(videos, entries).items()
        if (names := _names(entries[key], f"{path}, video {key}"))
    }
    if not categories.keys() & set(train):
        raise CourtsideError(
            f"{path} gives no category to any training video ({name_some(videos)}). "
            "Set categories to null to use frequent words instead."
        )
    return categories


def _names(entry: Any, place: str) -> list[str]:
    try:
        if isinstance(entry, dict):
            entry = entry.get("recipe_type") or [part["label"] for part in entry["annotations"]]
        names = entry if isinstance(entry, list) else [] if entry is None else [entry]
        return sorted({str(name).strip() for name in set(names)} - {""})
    except (KeyError, TypeError) as error:
        raise CourtsideError(f"{place}: expected a category or a list of them.") from error
