"""Chosen plays as a spreadsheet or as Sportscode's timelines."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

from courtside.corpus.captions import file_stem
from courtside.corpus.events import PlayEvent
from courtside.files import atomic, write_csv
from courtside.report.plays import Told

Chosen = Sequence[tuple[Told, PlayEvent]]

COLUMNS = ("start", "end", "sentence", "action", "outcome", "team", "track", "score")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_table(path: Path, chosen: Chosen) -> None:
    """It reads back as annotations. Without the byte-order mark, Excel garbles accents."""
    rows = ([video.name, *(getattr(play, own) for own in COLUMNS)] for video, play in chosen)
    write_csv(path, [["video", *COLUMNS], *rows], "utf-8-sig")


def timeline_files(path: Path, chosen: Chosen) -> dict[Path, list[PlayEvent]]:
    """A timeline is of one video. Of several, each gets a file with its id in the name."""
    by_video = {v: [play for _, play in own] for v, own in groupby(chosen, lambda own: own[0].id)}
    return {
        path.with_stem(f"{path.stem}-{file_stem(video)}") if len(by_video) > 1 else path: plays
        for video, plays in by_video.items()
    }


def write_timelines(path: Path, chosen: Chosen) -> None:
    for own, plays in timeline_files(path, chosen).items():
        ElementTree.indent(tree := ElementTree.ElementTree(_timeline(plays)))
        with atomic(own) as partial:
            tree.write(partial, "utf-8", xml_declaration=True)


def _timeline(plays: Sequence[PlayEvent]) -> ElementTree.Element:
    def add(parent: ElementTree.Element, tag: str, **children: object) -> ElementTree.Element:
        element = ElementTree.SubElement(parent, tag)
        for name, value in children.items():
            ElementTree.SubElement(element, name).text = _NOT_IN_XML.sub(" ", str(value))
        return element

    instances = add(root := ElementTree.Element("file"), "ALL_INSTANCES")
    for number, play in enumerate(plays, 1):
        code = (play.action or "play").replace("_", " ").capitalize()
        instance = add(instances, "instance", ID=number, start=play.start, end=play.end, code=code)
        for group, text in {"Team": play.team, "Outcome": play.outcome}.items():
            if text:
                add(instance, "label", group=group, text=text)
        add(instance, "label", group="Sentence", text=play.sentence)
    return root
