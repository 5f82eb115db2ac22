"""Untimed sentences in COCO's caption format: one per clip, with any number of references."""

from pathlib import Path
from typing import Any

from courtside.errors import CourtsideError


def is_coco(content: Any) -> bool:
    """Results are a list of captions. References hold such a list under "annotations"."""
    return isinstance(content, list) or (
        isinstance(content, dict) and isinstance(content.get("annotations"), list)
    )


def parse_captions(content: Any, path: Path) -> dict[str, list[str]]:
    """Each clip's sentences, from the content of the file at `path`."""
    entries = content if isinstance(content, list) else content["annotations"]
    layout = '{"image_id": 1, "caption": "..."}'
    if not entries:
        raise CourtsideError(f"{path}: no captions found. Expected a list of {layout}.")
    captions: dict[str, list[str]] = {}
    for number, entry in enumerate(entries, 1):
        key = entry.get("image_id", entry.get("video_id")) if isinstance(entry, dict) else None
        if isinstance(key, float) and key.is_integer():
            key = int(key)  # As data frames write them.
        if not isinstance(key, str | int):
            raise CourtsideError(
                f'{path}, entry {number}: it has no "image_id". A list is read as COCO captions, '
                f"each like {layout}."
            )
        if not isinstance(entry.get("caption"), str):
            raise CourtsideError(f'{path}, entry {number}, video {key}: "caption" must be text.')
        captions.setdefault(str(key), []).append(entry["caption"])
    return captions
