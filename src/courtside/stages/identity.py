"""What decides a stage's output besides its input files. When it changes, the stage reruns."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from courtside.cache.store import Header
from courtside.files import sha256
from courtside.settings.perception import BackendSection, DecodeSettings, SegmentSettings
from courtside.stages.table import STAGES, VideoStage
from courtside.weights.catalog import SHIPPED_COURT_HEAD


def identity(stage: str, **settings: Any) -> dict[str, Any]:
    """The stage's version and settings as JSON values. A file counts by content, not by path."""
    row = STAGES[stage]
    values = {name: _plain(value) for name, value in {"version": row.version, **settings}.items()}
    section = settings.get("settings")
    if isinstance(row, VideoStage) and row.shipped and not values["settings"]["weights"]:
        values["settings"]["weights"] = _plain(row.shipped)
    # An index that was made with its bars still fits its caches, and is not worth all their cost.
    if isinstance(section, DecodeSettings) and section.crop_bars:
        del values["settings"]["crop_bars"]
    if isinstance(section, BackendSection):
        assert isinstance(row, VideoStage)
        # Like the device, it changes how fast the results come and not what they are.
        del values["settings"]["batch_size"]
        if backend := row.backends.get(section.backend):
            values["version"] = backend.version or row.version
    if isinstance(section, SegmentSettings):
        # It only chooses the weights.
        del values["settings"]["pruned"]
        if not section.key_interval:
            del values["settings"]["interval"]
        if section.backend == "court":
            values["settings"]["weights"] = _plain(section.court_weights)
        else:
            values["court_weights"] = _plain(SHIPPED_COURT_HEAD)
    return values


def derive(header: Header, stage: str, **settings: Any) -> Header:
    """The header of a stage's cache, from that of one of its inputs."""
    return replace(header, settings=identity(stage, **settings))


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return {name: _plain(part) for name, part in value}
    if isinstance(value, tuple):
        return list(value)
    if isinstance(value, Path):
        files = sorted(filter(Path.is_file, value.iterdir())) if value.is_dir() else [value]
        return " ".join(map(sha256, files))
    return value
