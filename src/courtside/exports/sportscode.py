"""Plays as Sportscode's timelines."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from courtside.basketball.events import Play
from courtside.corpus.captions import file_stem
from courtside.exports.selection import Selection
from courtside.files import atomic

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def timeline_files(path: Path, selection: Selection) -> dict[Path, list[Play]]:
    """A timeline is of one video. Of several, each gets a file with its id in the name."""
    files: dict[Path, list[Play]] = defaultdict(list)
    for video, play in selection.chosen:
        files[path.with_stem(f"{path.stem}-{file_stem(video.id)}")].append(play)
    return files if len(files) > 1 else {path: [play for _, play in selection.chosen]}


def write_timelines(path: Path, selection: Selection) -> None:
    for file, plays in timeline_files(path, selection).items():
        ElementTree.indent(tree := ElementTree.ElementTree(_timeline(plays)))
        with atomic(file) as partial:
            tree.write(partial, "utf-8", xml_declaration=True)


def _timeline(plays: Sequence[Play]) -> ElementTree.Element:
    def add(parent: ElementTree.Element, tag: str, **children: object) -> ElementTree.Element:
        element = ElementTree.SubElement(parent, tag)
        for name, value in children.items():
            ElementTree.SubElement(element, name).text = _NOT_IN_XML.sub(" ", str(value))
        return element

    instances = add(root := ElementTree.Element("file"), "ALL_INSTANCES")
    for number, play in enumerate(plays, 1):
        code = (play.action or "play").replace("_", " ").capitalize()
        instance = add(instances, "instance", ID=number, start=play.start, end=play.end, code=code)
        labels: dict[str, object] = {
            "Team": play.team,
            "Outcome": play.outcome,
            "Number": play.number,
        }
        labels |= {"Player": play.player, "Points": play.points, "Period": play.period}
        for group, text in labels.items():
            if text:
                add(instance, "label", group=group, text=text)
        if play.position:
            ElementTree.SubElement(instance, "pos_x").text = str(play.position[0])
            ElementTree.SubElement(instance, "pos_y").text = str(play.position[1])
        add(instance, "label", group="Sentence", text=play.sentence)
    return root
