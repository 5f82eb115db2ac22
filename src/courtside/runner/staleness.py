"""Whether a cache on disk is the one that a run asks for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from courtside.cache.store import Cache, DamagedCache, Header
from courtside.corpus.inventory import SIMULATED
from courtside.files import write_text
from courtside.settings.run import Settings
from courtside.video.outdated import index_is_outdated

CHECKED = Path(".snakemake", "courtside-checked")
FORBIDDEN_PRECISIONS = {"auto": (), "half": ("int8",), "fp32": ("int8", "bf16", "float16")}
"""For each value of `precision`, the words in a cache's provenance that contradict it."""


def is_stale(
    path: Path, identity: Mapping[str, Any], settings: Settings, video: Path, fingerprint: str
) -> bool:
    if not path.exists():
        return False
    try:
        header = Cache(path).header
    except DamagedCache:
        return True
    backend = header.provenance.get("backend", "")
    return (
        header.settings != identity
        or fingerprint not in (SIMULATED, header.fingerprint)
        or any(word in backend for word in FORBIDDEN_PRECISIONS[settings.precision])
        or (path.stem == "frames" and _was_misread(video, header))
    )


def _was_misread(video: Path, header: Header) -> bool:
    """An index that notes no clock was made by a reader that got some kinds of video wrong."""
    if "clock" in header.provenance or (checked := CHECKED / header.fingerprint).exists():
        return False
    if index_is_outdated(video, header):
        return True
    write_text(checked, "")
    return False
