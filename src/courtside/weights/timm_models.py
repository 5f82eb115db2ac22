"""timm's image models by name: which there are, and fetching their weights from the hub.

Nothing here imports torch into the calling process, so the Snakefile can check a name.
"""

import difflib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from courtside.errors import CourtsideError
from courtside.files import read_json, sha256, write_json
from courtside.weights.catalog import Pretrained, cache_folder


@dataclass(frozen=True)
class TimmModel:
    name: str
    """With its tag, as in `resnet50.a1_in1k`, wherever it has one."""
    repository: str | None
    file: str | None
    """None for the hub's usual names."""


@dataclass(frozen=True)
class HubFile:
    """The weights that a name stood for when it was first fetched."""

    model: str
    repository: str
    file: str
    revision: str
    sha256: str

    @property
    def path(self) -> Path:
        return cache_folder() / "timm" / f"{self.model}-{self.sha256[:16]}{Path(self.file).suffix}"

    @property
    def origin(self) -> str:
        return f"{self.file} of {self.repository} on huggingface.co"

    def save(self, receipt: Path) -> None:
        write_json(receipt, asdict(self))

    def download(self, target: Path) -> None:
        # The hub's own cache would keep a second copy, and hand a damaged one out again.
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            source = _hub().hf_hub_download(
                self.repository, self.file, revision=self.revision, local_dir=folder
            )
            shutil.move(source, target)


def find_model(name: str, others: Collection[str] = ()) -> TimmModel:
    """`others` are names from outside timm to offer for a misspelt one."""
    models = _known_models()
    if name not in models:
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
    pin = _pin(name)
    weights = _read_receipt(pin) if pin.exists() else _latest(find_model(name))
    in_cache = str(weights.path.relative_to(cache_folder()))
    Pretrained(in_cache, weights.sha256, weights.origin, weights.download).fetch()
    weights.save(pin)
    return weights


def fetched_model(name: str, receipt: Path | None = None) -> HubFile:
    """The weights in the user's cache, if they are the ones on the receipt. Needs no network."""
    receipt = receipt or _pin(name)
    if receipt == _pin(name):
        remedy = f"Run the fetch_encoder stage for {name} with a network connection."
    else:
        remedy = f"Delete {receipt} and run the workflow again with a network connection."
    if not receipt.exists():
        raise CourtsideError(f"The weights of {name} have not been fetched. {remedy}")
    weights = _read_receipt(receipt)
    if not weights.path.exists():
        raise CourtsideError(f"{weights.path} is missing. It is {weights.origin}. {remedy}")
    if sha256(weights.path) != weights.sha256:
        raise CourtsideError(f"{weights.path} is damaged, or is not {weights.origin}. {remedy}")
    return weights


def _pin(name: str) -> Path:
    return cache_folder() / "timm" / f"{name}.json"


def _read_receipt(path: Path) -> HubFile:
    try:
        return HubFile(**read_json(path))
    except (CourtsideError, TypeError) as error:
        raise CourtsideError(
            f"{path} is not a record of fetched weights. Delete it and run the workflow again."
        ) from error


def _latest(model: TimmModel) -> HubFile:
    hub, repository = _hub(), hub_repository(model)
    for file in [model.file] if model.file else ["model.safetensors", "pytorch_model.bin"]:
        try:
            found = hub.get_hf_file_metadata(hub.hf_hub_url(repository, file))
        except Exception as error:
            problem = error
            if not isinstance(error, hub.errors.EntryNotFoundError):
                break
        else:
            # The hub's ETag of a large file is its SHA-256.
            return HubFile(model.name, repository, file, found.commit_hash, found.etag)
    raise CourtsideError(
        f"Could not download {repository} from huggingface.co: {problem}\n"
        "Check the network, or set clips.weights to a copy of its weights."
    ) from problem


def _hub() -> Any:
    import huggingface_hub.constants
    import huggingface_hub.errors

    # The variable is read on import, and timm may have imported the hub already.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    return huggingface_hub


def _known_models() -> dict[str, dict[str, Any]]:
    """Asking timm imports torch, so another process does that, once for each version of timm."""
    listing = cache_folder() / f"timm-{version('timm')}-models.json"
    if not listing.exists():
        script = (
            f"import sys; sys.path.append({str(Path(__file__).parents[2])!r}); "
            f"from {__name__} import list_models; list_models(sys.argv[1])"
        )
        run = subprocess.run(
            [sys.executable, "-c", script, listing], capture_output=True, text=True
        )
        if run.returncode:
            cause = run.stderr.strip().rpartition("\n")[2]
            raise CourtsideError(f"Could not list timm's models in {listing}: {cause}")
    return read_json(listing)


def list_models(listing: str | Path) -> None:
    """Write down every name that timm takes, with or without a tag."""
    import timm

    models = {}
    for name in {*timm.list_models(), *timm.list_models(include_tags=True)}:
        config = timm.get_pretrained_cfg(name)
        tagged = f"{config.architecture}.{config.tag}" if config and config.tag else name
        source = (config.hf_hub_id, config.hf_hub_filename) if config else (None, None)
        models[name] = asdict(TimmModel(tagged, *source))
    write_json(Path(listing), dict(sorted(models.items())))
