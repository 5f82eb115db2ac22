"""What made the caches that a model was trained on, and whether others are like them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from courtside.cache.store import Cache
from courtside.errors import CourtsideError
from courtside.files import sha256
from courtside.settings.registry import spec_of
from courtside.settings.section import shown
from courtside.weights.catalog import (
    EARLIER_COURT_HEADS,
    SHIPPED_COURT_HEAD,
    SHIPPED_PRUNED_COURT_HEAD,
)

if TYPE_CHECKING:
    from courtside.captioning.checkpoint import Checkpoint

SECTIONS = {"detections": "segment", "poses": "pose"} | {n: n for n in ("flow", "regions", "clips")}
"""The settings behind each cache that a network measures. The others only rearrange those."""


def read_provenance(model: str, folder: Path) -> tuple[dict[str, Any], dict[str, str]]:
    """Of one video's caches: the settings that the model depends on, and each cache's version."""
    spec, layout, versions = spec_of(model), dict[str, Any](), {}
    # What is known of the players rests on these, though a model may not read them itself.
    upstream = () if spec.reads_only_clips else ("detections", "flow", "entities", "poses")
    for name in dict.fromkeys((*upstream, *spec.caches)):
        if not (folder / f"{name}.h5").exists():
            continue
        header = Cache(folder / f"{name}.h5").header
        settings = dict(header.settings.get("settings", {}))
        versions[name] = f"version {header.settings.get('version')}"
        if backend := settings.get("backend"):
            weights = settings["weights"]
            versions[name] += f" of {backend}" + (f" with weights {weights[:8]}" if weights else "")
            shipped = map(sha256, (SHIPPED_COURT_HEAD, SHIPPED_PRUNED_COURT_HEAD))
            stated = None if weights in (*shipped, *EARLIER_COURT_HEADS) else weights
            settings = {"backend": backend, "weights": stated}
        layout["fps"] = header.fps
        if section := SECTIONS.get(name):
            layout |= {f"{section}.{key}": value for key, value in settings.items()}
    return {} if spec.portable else layout, versions


def check_caches(trained: "Checkpoint[Any]", folder: Path) -> list[str]:
    """What a setting can mend is refused. Returns warnings of the rest, such as a new detector."""
    if not (trained.layout or trained.versions):
        return []
    layout, versions = read_provenance(trained.name, folder)
    for name, needed in trained.layout.items():
        if layout.get(name, needed) != needed:
            raise CourtsideError(
                f"The model was trained with {name} = {shown(needed)}, but the features of "
                f"{folder.name} have {shown(layout[name])}. Set {name} to match."
            )
    return [
        f"The model was trained on {name}.h5 from {version}, and this one is from "
        f"{versions[name]}. Train it again for the best results."
        for name, version in trained.versions.items()
        if versions.get(name, version) != version
    ]
