"""The JSON of ActivityNet Captions, YouCook2 and MSR-VTT, COCO's captions, and paragraphs."""

from pathlib import Path
from typing import Any

from courtside.corpus.coco_captions import is_coco, parse_captions
from courtside.corpus.formats import Content
from courtside.errors import CourtsideError
from courtside.files import read_json


def read_layout(path: Path) -> Content:
    match content := read_json(path):
        case {"database": dict() as videos}:
            return {key: _from_database(entry) for key, entry in videos.items()}
        case {"sentences": [dict(), *_]}:
            return _from_msr_vtt(content, path)
        case {"video": str(), "events": list()}:
            raise CourtsideError(
                f"{path}: these are one video's captions. To learn from them, correct their .srt "
                "or .vtt, and give that or its folder."
            )
        case _ if content and is_coco(content):
            return {key: {"sentences": text} for key, text in parse_captions(content, path).items()}
        case dict() if all(map(_is_text, content.values())):
            return {k: {"sentences": [v] if isinstance(v, str) else v} for k, v in content.items()}
        case dict():
            return content
    raise CourtsideError(
        f"{path}: no annotations found. Expected ActivityNet's layout: "
        '{"video": {"timestamps": [[start, end]], "sentences": ["..."]}}.'
    )


def _is_text(entry: Any) -> bool:
    return isinstance(entry, str | list) and all(isinstance(part, str) for part in entry)


def _from_database(entry: Any) -> Any:
    """YouCook2's own file lists events, each with a "segment" and a "sentence"."""
    match entry:
        case {"annotations": [*events]} if all(isinstance(event, dict) for event in events):
            return entry | {
                "timestamps": [event.get("segment", []) for event in events],
                "sentences": [event.get("sentence") for event in events],
            }
    return entry


def _from_msr_vtt(content: dict[str, Any], path: Path) -> Content:
    """Its "start time" and "end time" say where a clip was cut from, and are no events."""
    videos = content.get("videos", [])
    if not (isinstance(videos, list) and all(isinstance(video, dict) for video in videos)):
        raise CourtsideError(f'{path}: "videos" must list objects, each with a "video_id".')
    about = {str(video.get("video_id")): video for video in videos}
    return {
        key: {"sentences": texts} | {n: about.get(key, {}).get(n) for n in ("split", "game")}
        for key, texts in parse_captions(content["sentences"], path).items()
    }
