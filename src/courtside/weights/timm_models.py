"""timm's image models by name: which there are, and fetching their weights from the hub.

Nothing here imports torch into the calling process, so the Snakefile can check a name.
"""

import difflib
import subprocess
import sys
from collections.abc import Collection
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from courtside.errors import CourtsideError
from courtside.files import read_json, write_json, write_text
from courtside.weights.catalog import Pretrained, cache_folder, from_hub, hub

LIST_MODELS = """
import json, timm
models = {}
for name in {*timm.list_models(), *timm.list_models(include_tags=True)}:
    config = timm.get_pretrained_cfg(name) or timm.models.PretrainedCfg()
    tagged = f"{config.architecture}.{config.tag}" if config.tag else name
    models[name] = dict(name=tagged, repository=config.hf_hub_id, file=config.hf_hub_filename)
print(json.dumps(models))
"""


class TimmModel(NamedTuple):
    name: str
    """With its tag, as in `resnet50.a1_in1k`, wherever it has one."""
    repository: str | None
    file: str | None
    """None for the hub's usual names."""


class HubFile(NamedTuple):
    """The weights that a name stood for when it was first fetched."""

    model: str
    repository: str
    file: str
    revision: str
    sha256: str

    def pretrained(self, remedy: str = "") -> Pretrained:
        name = f"timm/{self.model}-{self.sha256[:16]}{Path(self.file).suffix}"
        download = partial(from_hub, self.repository, self.file, self.revision)
        origin = f"{self.file} of {self.repository} on huggingface.co"
        return Pretrained(name, self.sha256, origin, remedy, download)

    def save(self, receipt: Path) -> None:
        write_json(receipt, self._asdict())


def find_model(name: str, others: Collection[str] = ()) -> TimmModel:
    """`others` are names from outside timm to offer for a misspelt one."""
    if not (listing := cache_folder() / f"timm-{version('timm')}-models.json").exists():
        run = subprocess.run([sys.executable, "-c", LIST_MODELS], capture_output=True, text=True)
        if run.returncode:
            raise CourtsideError(f"Could not list timm's models in {listing}:\n{run.stderr}")
        write_text(listing, run.stdout.splitlines()[-1])
    if name not in (models := read_json(listing)):
        nearest = difflib.get_close_matches(name.lower(), [*others, *models], n=3, cutoff=0)
        raise CourtsideError(
            f"Setting `clips.encoder` is {name!r}: timm {version('timm')} has no such model. "
            f"The nearest names are {', '.join(nearest)}."
        )
    return TimmModel(**models[name])


def hub_repository(model: TimmModel) -> str:
    if not model.repository:
        raise CourtsideError(
            f"timm has no weights for {model.name} on huggingface.co. Set clips.weights to a "
            "checkpoint of it, or choose another clips.encoder."
        )
    return model.repository


def fetch_model(name: str) -> HubFile:
    """The first fetch fixes the revision and the hash, and later ones mend the file to match."""
    weights = _read_receipt(_pin(name)) if _pin(name).exists() else _latest(find_model(name))
    weights.pretrained().fetch()
    weights.save(_pin(name))
    return weights


def fetched_model(name: str, receipt: Path | None = None) -> tuple[HubFile, Path]:
    """The weights in the user's cache, if they are the ones on the receipt. Needs no network."""
    step = f"Delete {receipt} and run" if receipt else "Run"
    remedy = f"{step} the workflow for {name} with a network connection."
    if not (receipt := receipt or _pin(name)).exists():
        raise CourtsideError(f"The weights of {name} have not been fetched. {remedy}")
    weights = _read_receipt(receipt)
    return weights, weights.pretrained(remedy).checked()


def _pin(name: str) -> Path:
    return cache_folder() / "timm" / f"{name}.json"


def _read_receipt(path: Path) -> HubFile:
    try:
        return HubFile(**read_json(path))
    except (CourtsideError, TypeError) as error:
        raise CourtsideError(f"{path} is no record of weights. Delete it and run again.") from error


def _latest(model: TimmModel) -> HubFile:
    repository = hub_repository(model)
    for file in [model.file] if model.file else ["model.safetensors", "pytorch_model.bin"]:
        try:
            metadata = hub().get_hf_file_metadata(hub().hf_hub_url(repository, file))
            # The hub's ETag of a large file is its SHA-256.
            return HubFile(model.name, repository, file, metadata.commit_hash, metadata.etag)
        except Exception as error:
            if not isinstance(problem := error, hub().errors.EntryNotFoundError):
                break
    raise CourtsideError(
        f"Could not download {repository} from huggingface.co: {problem}\n"
        "Check the network, or set clips.weights to a copy of its weights."
    ) from problem
