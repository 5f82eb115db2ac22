"""The JSON of ActivityNet Captions, YouCook2 and MSR-VTT."""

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
        case dict() if is_coco(content):
            return {key: {"sentences": own} for key, own in parse_captions(content, path).items()}
        case dict():
            return content
    raise CourtsideError(
        f"{path}: no annotations found. Expected ActivityNet's layout: "
        '{"video": {"timestamps": [[start, end]], "sentences": ["..."]}}.'
    )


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
    if not (isinstance(videos, list) and all(isinstance(own, dict) for own in videos)):
        raise CourtsideError(f'{path}: "videos" must list objects, each with a "video_id".')
    about = {str(own.get("video_id")): own for own in videos}
    return {
        key: {"sentences": said} | {n: about.get(key, {}).get(n) for n in ("split", "game")}
        for key, said in parse_captions(content["sentences"], path).items()
    }
