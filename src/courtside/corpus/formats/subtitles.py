"""SRT and WebVTT, one file for each video. Libraries skip a broken cue, and so lose a label."""

import html
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from courtside import limits
from courtside.corpus.formats import Content
from courtside.corpus.formats.times import check_order, read_time
from courtside.corpus.keys import spellings
from courtside.errors import CourtsideError
from courtside.files import read_text

ENDINGS = (".srt", ".vtt")
JOINER = "\u2060"
"""SRT has no escapes. This invisible character keeps players from taking text for markup."""
ROLL_SECONDS = 0.05
"""Rolling captions follow each other within this, and a cue that only scrolls is no longer."""

_TIMING = re.compile(r"([\d:.,]+)\s*-->\s*([\d:.,]+)(?:\s.*)?")
_STRICT_TIMING = re.compile(r"[\d:]+\.\d{3} --> [\d:]+\.\d{3}( [a-z]+:\S+)*")
_LIKE_TIMING = re.compile(r"\d+:\d\d\S*(\s+\S*\s*\d+:\d\d|\s*\W*>)")
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)\b")
_SRT_MARKUP = re.compile(r"</?(?:[biu]|font)\b[^>]*>|\{\\[^}]*\}", re.I)
_OUR_JOINER = re.compile(f"(?<=[<{{]){JOINER}|(?<=--){JOINER}(?=>)")
_VTT_MARKUP = re.compile(r"</?(?:[biucv]|lang|ruby|rt|\d+:)(?:\b[^>]*)?>")
_LANGUAGE = re.compile(r"\.[a-z]{2}([-_][A-Za-z0-9]{2,4})*$")

Cue = tuple[float, float, list[str]]


def subtitle_files(folder: Path) -> list[Path]:
    paths = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in ENDINGS)
    return [path for path in paths if not path.name.startswith(".")]


def read_subtitles(source: Path, videos: Iterable[str] = ()) -> Content:
    """A file, or a folder of them. Each is named after its video, and then after its language."""
    root, paths = (source, subtitle_files(source)) if source.is_dir() else (source.parent, [source])
    if not paths:
        raise CourtsideError(f"{source}: a folder of annotations must hold .srt or .vtt files.")
    known = {spelling for video in videos for spelling in spellings(video)}
    content: Content = {}
    origins: dict[str, Path] = {}
    for path in paths:
        name = path.relative_to(root).with_suffix("").as_posix()
        starts = (name.rsplit(".", n)[0] for n in range(path.stem.count(".") + 1))
        video = next((s for s in starts if known & spellings(s).keys()), _LANGUAGE.sub("", name))
        cues = list(_unrolled(_read_cues(path)))
        entry = {"timestamps": [c[:2] for c in cues], "sentences": [" ".join(c[2]) for c in cues]}
        if content.setdefault(video, entry) != entry:
            raise CourtsideError(
                f"{origins[video]} and {path} are of one video, and differ. Keep only the one "
                "that you corrected."
            )
        origins[video] = path
    return content


def _read_cues(path: Path) -> list[Cue]:
    lines = [line.strip() for line in read_text(path, limits.ANNOTATION_BYTES).split("\n")]
    cues: list[Cue] = []
    block = None  # "cue" or "note", until the next empty line.
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        place, opens_text = f"{path}, line {number}", bool(cues) and not cues[-1][2]
        if not line:
            block = None
        elif block == "note" and not _STRICT_TIMING.fullmatch(line):
            continue
        elif timing := _TIMING.fullmatch(line):
            start, end = (read_time(time, place) for time in timing.groups())
            check_order(start, end, place)
            cues.append((start, end, []))
            block = "cue"
        elif _LIKE_TIMING.match(line) and not (block and opens_text):
            raise CourtsideError(f"{place}: write times as 00:00:01.500 --> 00:00:03.000.")
        elif not block and _NOT_A_CUE.match(line):
            block = None if line.startswith("WEBVTT") and _TIMING.match(following) else "note"
        elif _LIKE_TIMING.match(following) and (not block or line.isdigit()):
            block = None  # The cue's number or name.
        elif block or (opens_text and not line.isdigit()):
            cues[-1][2].append(_plain(line, path.suffix.lower()))
            block = "cue"
        else:
            raise CourtsideError(
                f"{place}: `{line[:60]}` has no times. Add a line of them above it, or take out "
                "the empty line."
            )
    return [(start, end, [line for line in text if line]) for start, end, text in cues]


def _unrolled(cues: Iterable[Cue]) -> Iterator[Cue]:
    """Automatic captions show a line again above the next. It counts where it first appears."""
    shown: list[str] = []
    shown_until = 0.0
    for start, end, lines in cues:
        repeated = max(n for n in range(len(lines) + 1) if not n or lines[:n] == shown[-n:])
        rolls = lines != shown and start - shown_until < ROLL_SECONDS
        if new := lines[repeated:] if rolls or end - start < ROLL_SECONDS else lines:
            yield start, end, new
        shown, shown_until = lines, end


def _plain(text: str, ending: str) -> str:
    if ending == ".vtt":
        return html.unescape(_VTT_MARKUP.sub("", text)).strip()
    return _OUR_JOINER.sub("", _SRT_MARKUP.sub("", text)).strip()
