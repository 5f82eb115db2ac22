"""Telling that two spellings of a key name the same video."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

from courtside.errors import CourtsideError

# Only known endings, because the "final" of "Q1 v2.final" is part of the name.
_ENDING = re.compile(
    r"\.(mp4|m4v|mov|mkv|avi|webm|ogv|ts|mts|m2ts|mpg|mpeg|mxf|vob|mod|tod|wmv|flv|3gp"
    r"|npy|npz|h5|hdf5)$",
    re.IGNORECASE,
)


def match_keys(keys: Iterable[str], targets: Iterable[str]) -> dict[str, str]:
    """Map each key to the target that differs from it only by a leading `v_` or a file ending.

    The closest spellings are paired first, and a target is used once. Keys with no target are
    left out. A tie raises `CourtsideError`.
    """
    keys, targets = list(dict.fromkeys(keys)), set(targets)
    matched = {key: key for key in keys if key in targets}
    by_spelling = defaultdict(list)
    for target in targets - matched.keys():
        for spelling, edits in spellings(target).items():
            by_spelling[spelling].append((target, edits))

    by_distance = defaultdict(set)
    for key in set(keys) - matched.keys():
        for spelling, edits in spellings(key).items():
            for target, target_edits in by_spelling.get(spelling, ()):
                by_distance[edits + target_edits].add((key, target))

    for distance in sorted(by_distance):
        taken = set(matched.values())
        pairs = sorted((k, t) for k, t in by_distance[distance] if k not in matched)
        owners: dict[str, str] = {}
        for key, target in pairs:
            if target in taken:
                continue
            if key in matched:
                raise CourtsideError(
                    f'The key "{key}" could mean "{matched[key]}" or "{target}". Write it in full.'
                )
            if target in owners:
                raise CourtsideError(
                    f'The keys "{owners[target]}" and "{key}" could both mean "{target}". '
                    "Rename or remove one."
                )
            matched[key], owners[target] = target, key
    return {key: matched[key] for key in keys if key in matched}


def folded(name: object) -> str:
    """The same for names that differ only in case, spaces or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def printable(file_name: str) -> str:
    """With `?` for bytes that are no UTF-8, as in names from an old archive."""
    return file_name.encode(errors="replace").decode()


def name_some(keys: Sequence[str], limit: int = 5) -> str:
    rest = f" and {len(keys) - limit} more" if len(keys) > limit else ""
    return ", ".join(keys[:limit]) + rest


def spellings(key: str) -> dict[str, int]:
    """The key's shorter forms, each with the number of parts taken off."""
    whole = unicodedata.normalize("NFC", key.strip().replace("\\", "/"))
    stem = _ENDING.sub("", whole)
    return {
        stem.removeprefix("v_"): 2,
        whole.removeprefix("v_"): 1,
        stem: 1,
        whole: 0,
    }
