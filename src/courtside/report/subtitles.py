"""Events as WebVTT and SRT."""

import html
from collections.abc import Sequence
from pathlib import Path

from courtside.corpus.captions import Captions, write_captions
from courtside.corpus.events import Event
from courtside.corpus.formats.subtitles import JOINER
from courtside.files import write_text


def write_all_formats(path: Path, captions: Captions) -> None:
    """JSON at `path`, and subtitles beside it."""
    write_captions(path, captions)
    for ending in (".vtt", ".srt"):
        write_subtitles(path.with_suffix(ending), captions.events)


def write_subtitles(path: Path, events: Sequence[Event]) -> None:
    """The format follows the ending: `.vtt` or `.srt`."""
    is_vtt = path.suffix == ".vtt"
    blocks = ["WEBVTT"] if is_vtt else []
    for number, event in enumerate(events, 1):
        text = " ".join(event.sentence.split())
        times = " --> ".join(_clock(t, "." if is_vtt else ",") for t in (event.start, event.end))
        blocks.append(
            f"{number}\n{times}\n{html.escape(text, quote=False) if is_vtt else _inert(text)}"
        )
    write_text(path, "".join(f"{block}\n\n" for block in blocks))


def _inert(text: str) -> str:
    return (
        text.replace("<", f"<{JOINER}").replace("{", f"{{{JOINER}").replace("-->", f"--{JOINER}>")
    )


def _clock(seconds: float, decimal_mark: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return (
        f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{decimal_mark}{milliseconds:03}"
    )
