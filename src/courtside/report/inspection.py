"""What a cache or a trained model holds, in words."""

import csv
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from tabulate import tabulate
from tqdm import tqdm

from courtside.cache.store import Cache, open_hdf5
from courtside.errors import CourtsideError
from courtside.files import read_json, read_text
from courtside.settings.section import shown


def describe(path: Path) -> str:
    """Of a cache, a video's folder of them, or a model's folder. No code is loaded."""
    folder = path if path.is_dir() else path.parent
    if not path.exists():
        raise CourtsideError(f"{path} does not exist.")
    if path.suffix == ".h5" and path.is_file():
        return _cache(path)
    if caches := sorted(path.glob("[!.]*.h5")):
        return "\n\n\n".join(map(_cache, caches))
    if (folder / "weights.safetensors").exists():
        try:
            return _model(folder)
        except (KeyError, TypeError, ValueError, SafetensorError) as error:
            raise CourtsideError(f"{folder} is not a whole model ({error!r}).") from error
    raise CourtsideError(
        f"{path} is neither a cache nor a model. Give one such as results/features/ID/poses.h5, "
        "results/features/ID or results/models/narrator."
    )


def _cache(path: Path) -> str:
    cache = Cache(path)
    header = cache.header
    problem = f" ({header.problem})" if header.problem else ""
    with open_hdf5(path) as file:
        version = file.attrs["format_version"]
        rows = [
            [name, data.shape, data.dtype, data.attrs["axes"], data.attrs["units"]]
            for name, data in file.items()
        ]
    bars = " between black bars" if any(header.bars) else ""
    lines = [
        f"{path}: a cache of format {version}, {tqdm.format_sizeof(path.stat().st_size, 'B')}",
        f"Video: {header.width} x {header.height}{bars}, {header.duration:.1f} s "
        f"from {header.start:g} s, {header.status}{problem}",
        f"Rows: {len(cache.time)}, from {header.fps:g} samples a second",
        f"Settings: {', '.join(_pairs(header.settings))}",
        f"Made by: {', '.join(_pairs(header.provenance))}",
    ]
    table = tabulate(rows, ["dataset", "shape", "type", "axes", "units"], disable_numparse=True)
    return "\n".join([*lines, "", table])


def _model(folder: Path) -> str:
    saved = read_json(folder / "settings.json")
    with safe_open(folder / "weights.safetensors", "numpy") as file:
        size = sum(math.prod(file.get_slice(name).get_shape()) for name in file.keys())  # noqa: SIM118
    training = {k: v for k, v in saved["training"].items() if not k.endswith("fingerprints")}
    lines = [
        f"{folder}: a `{saved['model']}` model of format {saved['format_version']}, "
        f"from courtside {saved['courtside']}",
        f"Size: {size:,} numbers, and {len(read_json(folder / 'vocabulary.json'))} words",
        f"Reports events from a confidence of {saved['threshold']:g}",
        f"Network: {', '.join(_pairs(saved['network']))}",
        f"Training: {', '.join(_pairs(training))}",
    ]
    if needs := ", ".join(_pairs(saved["layout"])):
        lines.append(f"Needs caches with: {needs}")
    if versions := saved.get("versions"):
        lines += ["Trained on caches of:", *(f"  {k}: {v}" for k, v in versions.items())]
    if (curves := folder / "curves.csv").exists():
        *_, last = csv.DictReader(read_text(curves).splitlines())
        losses = {name: value for name, value in last.items() if name.endswith("_loss")}
        lines.append(f"Last epoch: {', '.join(_pairs(losses))}")
    return "\n".join(lines)


def _pairs(values: Mapping[str, Any]) -> Iterator[str]:
    for name, value in values.items():
        yield from _pairs(value) if isinstance(value, Mapping) else [f"{name} = {shown(value):.40}"]
