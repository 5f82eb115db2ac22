"""SRT and WebVTT, one file for each video. Players skip a broken cue, which would lose a label."""

import html
import re
from pathlib import Path

from courtside.corpus.formats import Content
from courtside.corpus.formats.times import check_order, read_time
from courtside.errors import CourtsideError
from courtside.files import read_text

ENDINGS = (".srt", ".vtt")
JOINER = "\u2060"
"""SRT has no escapes. This invisible character keeps players from taking text for markup."""

_TIMING = re.compile(r"([\d:.,]+)\s*-->\s*([\d:.,]+)(?:\s.*)?")
_LIKE_TIMING = re.compile(r"\d+:\d\d\S*(\s+\S*\s*\d+:\d\d|\s*\W*>)")
_NOT_A_CUE = re.compile(r"(WEBVTT|NOTE|STYLE|REGION)\b")
_SRT_MARKUP = re.compile(r"</?(?:[biu]|font)\b[^>]*>|\{\\[^}]*\}", re.I)
_VTT_MARKUP = re.compile(r"</?(?:[biucv]|lang|ruby|rt|\d+:)(?:\b[^>]*)?>")
_LANGUAGE = re.compile(r"\.[a-z]{2}(-[A-Za-z]{2})?$")


def subtitle_files(folder: Path) -> list[Path]:
    found = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in ENDINGS)
    return [path for path in found if not path.name.startswith(".")]


def read_subtitles(source: Path) -> Content:
    """A file, or a folder of them. Each is named after its video."""
    root, paths = (source, subtitle_files(source)) if source.is_dir() else (source.parent, [source])
    if not paths:
        raise CourtsideError(f"{source}: a folder of annotations must hold .srt or .vtt files.")
    content: Content = {}
    origins: dict[str, Path] = {}
    for path in paths:
        video = _LANGUAGE.sub("", path.relative_to(root).with_suffix("").as_posix())
        if content.setdefault(video, cues := _read_cues(path)) != cues:
            raise CourtsideError(
                f"{origins[video]} and {path} are of one video, and differ. Keep only the one "
                "that you corrected."
            )
        origins[video] = path
    return content


def _read_cues(path: Path) -> dict[str, list]:
    lines, times = [line.strip() for line in read_text(path).split("\n")], []
    texts: list[list[str]] = []
    block: list[str] | None = None
    for number, (line, following) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        place = f"{path}, line {number}"
        if timing := _TIMING.fullmatch(line):
            start, end = (read_time(own, place) for own in timing.groups())
            check_order(start, end, place)
            times.append([start, end])
            texts.append(block := [])
        elif _LIKE_TIMING.match(line):
            raise CourtsideError(f"{place}: write times as 00:00:01.500 --> 00:00:03.000.")
        elif not line:
            block = None
        elif _LIKE_TIMING.match(following) and (block is None or line.isdigit()):
            continue  # The cue's number or name.
        elif block is not None:
            block.append(line)
        elif _NOT_A_CUE.match(line):
            block = []
        else:
            raise CourtsideError(
                f"{place}: `{line[:60]}` has no times. Add a line of them above it, or take out "
                "the empty line."
            )
    said = [_plain(" ".join(own), path.suffix.lower()) for own in texts]
    kept = [number for number, sentence in enumerate(said) if sentence]
    return {"timestamps": [times[n] for n in kept], "sentences": [said[n] for n in kept]}


def _plain(text: str, ending: str) -> str:
    if ending == ".vtt":
        return html.unescape(_VTT_MARKUP.sub("", text)).strip()
    return _SRT_MARKUP.sub("", text).replace(JOINER, "").strip()
