"""What a run's folder remembers for `courtside review`: its settings, and a camera set by hand."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from courtside.errors import CourtsideError
from courtside.files import read_yaml, write_json

SETTINGS_FILE = ".settings.json"
CAMERA_FILE = "camera.yaml"
CAMERA_SETTINGS = {"rim": "track", "points": "calibration"}
"""Each one's section."""


def keep_settings(results: Path, config: Mapping[str, Any]) -> None:
    write_json(results / SETTINGS_FILE, to_jsonable_python(config))


def read_camera(folder: Path) -> dict[str, Any]:
    camera = (read_yaml(path) if (path := folder / CAMERA_FILE).exists() else None) or {}
    if not (isinstance(camera, dict) and camera.keys() <= CAMERA_SETTINGS.keys()):
        raise CourtsideError(f"{path.absolute()} may only hold {' and '.join(CAMERA_SETTINGS)}.")
    return camera


def with_camera(config: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """The folder's camera.yaml holds where the settings state nothing."""
    merged = dict(config)
    for name, value in read_camera(folder).items():
        section = merged.get(CAMERA_SETTINGS[name]) or {}
        if isinstance(section, Mapping) and not section.get(name):
            merged[CAMERA_SETTINGS[name]] = {**section, name: value}
    return merged
