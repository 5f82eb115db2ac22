"""SPICE (Anderson et al., 2016), from pycocoevalcap's jar and CoreNLP models fetched apart."""

import tempfile
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from courtside.errors import CourtsideError
from courtside.files import write_json
from courtside.metrics.java.process import JavaProcess, coco_folder
from courtside.metrics.pairing import Segment

_MODELS = ("stanford-corenlp-3.6.0.jar", "stanford-corenlp-3.6.0-models.jar")


def require_spice() -> None:
    folder = coco_folder() / "spice" / "lib"
    if missing := [name for name in _MODELS if not (folder / name).is_file()]:
        raise CourtsideError(
            f"SPICE needs Stanford CoreNLP 3.6.0, and {folder} lacks {' and '.join(missing)}. "
            "Fetch them with `python -m pycocoevalcap.spice.get_stanford_models`, or score "
            "without SPICE."
        )


def spice(segments: Iterable[Segment]) -> dict[Segment, float]:
    """Each segment's F-score. A corpus's SPICE is their mean."""
    distinct = list(dict.fromkeys(segments))
    request = [
        {"image_id": number, "test": candidate, "refs": references}
        for number, (candidate, references) in enumerate(distinct)
    ]
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(JavaProcess("SPICE", ["spice/spice-1.0.jar"], heap_gb=8)) as java,
    ):
        path = Path(folder, "segments.json")
        write_json(path, request)
        [results] = java.call("spice", [str(path)])
    # The score is null where neither side has anything that the parser recognises.
    return {distinct[each["image_id"]]: each["scores"]["All"]["f"] or 0.0 for each in results}
