"""What decides a stage's output besides its input files. When it changes, the stage reruns."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from courtside.cache.store import Header
from courtside.files import sha256
from courtside.settings.perception import BackendSection
from courtside.weights.catalog import SHIPPED_COURT_HEAD

VERSIONS = {
    "simulate": 1,
    "decode": 2,
    "segment": 3,
    "flow": 4,
    "track": 4,
    "pose": 2,
    "descriptors": 2,
    "regions": 2,
    "clips": 2,
    "splits": 1,
    "train": 1,
    "caption": 1,
    "evaluate": 1,
    "blind": 1,
    "tables": 1,
    "overlay": 1,
    "preview": 2,
    "report": 1,
    "export_tracks": 1,
}
"""Snakemake does not see imported code. Raise a stage's number when its results change."""


def identity(stage: str, **settings: Any) -> dict[str, Any]:
    """The stage's version and settings as JSON values. A file counts by content, not by path."""
    values: dict[str, Any] = {"version": VERSIONS[stage]} | {
        name: _plain(value) for name, value in settings.items()
    }
    if isinstance(section := settings.get("settings"), BackendSection):
        # Like the device, it changes how fast the results come and not what they are.
        del values["settings"]["batch_size"]
        if section.backend == "court" and not values["settings"]["weights"]:
            values["settings"]["weights"] = _plain(SHIPPED_COURT_HEAD)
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
        files = (
            sorted(path for path in value.iterdir() if path.is_file())
            if value.is_dir()
            else [value]
        )
        return " ".join(map(sha256, files))
    return value
