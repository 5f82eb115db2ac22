"""Events as WebVTT and SRT."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

from courtside.basketball.events import Event
from courtside.corpus.captions import Captions, write_captions
from courtside.corpus.formats.subtitles import JOINER
from courtside.files import write_text

_INSIDE_MARKUP = re.compile(r"(?<=[<{])|(?<=--)(?=>)")


def write_all_formats(path: Path, captions: Captions) -> None:
    """JSON at `path`, and subtitles beside it."""
    write_captions(path, captions)
    for ending in (".vtt", ".srt"):
        write_subtitles(path.with_suffix(ending), captions.events)


def write_subtitles(path: Path, events: Sequence[Event]) -> None:
    """The format follows the ending: `.vtt` or `.srt`."""
    write_text(path, format_subtitles(events, path.suffix))


def format_subtitles(events: Sequence[Event], suffix: str) -> str:
    is_vtt = suffix == ".vtt"
    blocks = ["WEBVTT"] if is_vtt else []
    for number, event in enumerate(events, 1):
        text = " ".join(event.sentence.split())
        text = html.escape(text, quote=False) if is_vtt else _INSIDE_MARKUP.sub(JOINER, text)
        times = f"{_clock(event.start)} --> {_clock(event.end)}"
        blocks.append(f"{number}\n{times if is_vtt else times.replace('.', ',')}\n{text}")
    return "".join(f"{block}\n\n" for block in blocks)


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
