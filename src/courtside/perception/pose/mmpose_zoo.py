"""The configs in mmpose's wheel and their published checkpoints, found without importing it."""

import difflib
from importlib.metadata import distribution
from pathlib import Path

import yaml

from courtside.errors import CourtsideError
from courtside.weights.catalog import Pretrained, published

SHORT_NAMES = {f"rtmpose-{size}": f"rtmpose-{size}_8xb256-420e_body8-256x192" for size in "tsml"}


def config_file(model: str) -> Path:
    """`model` is a short name, or a config's file name without .py."""
    folder = Path(str(distribution("mmpose").locate_file("mmpose/.mim/configs")))
    files = {file.stem: file for file in sorted(folder.glob("*body_2d_keypoint/**/*.py"))}
    if (name := SHORT_NAMES.get(model, model)) not in files:
        [nearest] = difflib.get_close_matches(model, [*SHORT_NAMES, *files], 1, cutoff=0)
        raise CourtsideError(
            f"mmpose has no config `{model}`. Did you mean `{nearest}`? "
            "Set pose.model to a config's name, or pose.config to a file."
        )
    return files[name]


def pretrained(model: str) -> Pretrained:
    config = config_file(model)
    for index in sorted(config.parent.glob("*.yml")):
        for entry in yaml.safe_load(index.read_bytes()).get("Models", []):
            if Path(entry["Config"]).name == config.name and entry.get("Weights"):
                return published(f"mmpose.{model}", entry["Weights"])
    raise CourtsideError(f"mmpose lists no checkpoint for {model}. Set pose.weights to a file.")
