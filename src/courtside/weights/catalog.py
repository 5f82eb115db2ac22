"""The pretrained files that backends need, where they come from and where they are kept."""

import os
import re
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import platformdirs

from courtside.errors import CourtsideError
from courtside.files import atomic, sha256

SHIPPED = Path(__file__).parent
SHIPPED_COURT_HEAD = SHIPPED / "court.safetensors"
SHIPPED_PRUNED_COURT_HEAD = SHIPPED / "court-pruned.safetensors"
EARLIER_COURT_HEADS = ("f2834dc1e8a1b503d88c2b8e9d7a40ac9977e2d80e5ae57d32e60df4538bf791",)
"""The SHA-256 by which the caches of earlier releases name their default weights."""
SHIPPED_RIM_FINDER = SHIPPED / "rims.safetensors"
SHIPPED_HOOP_JUDGE = SHIPPED / "hoop.safetensors"
SHIPPED_LINE_FINDER = SHIPPED / "lines.safetensors"
SHIPPED_NUMBER_READER = SHIPPED / "numbers.safetensors"
SHIPPED_CALIBRATION = SHIPPED / "calibration.json"
SHIPPED_NARRATOR = SHIPPED / "narrator"
FETCH_REMEDY = "Run `courtside fetch {}` on a machine with a network connection."


def cache_folder() -> Path:
    return Path(os.environ.get("COURTSIDE_CACHE") or platformdirs.user_cache_dir("courtside"))


def cache_lock(path: Path) -> AbstractContextManager:
    """Whoever makes a file of the cache holds this, so that no other process makes it again."""
    from filelock import FileLock

    return FileLock(cache_folder() / "locks" / f"{path.name}.lock")


@dataclass(frozen=True)
class Pretrained:
    """A file that is checked by its hash. It is downloaded once per user, or else is shipped."""

    file_name: str
    sha256: str
    """All its digits, or the first eight where the publisher states no more."""
    origin: str
    remedy: str
    download: Callable[[Path], None] | None = None

    @property
    def path(self) -> Path:
        return (cache_folder() if self.download else SHIPPED) / self.file_name

    def checked(self) -> Path:
        """The file's path. Never touches the network, so it is safe on compute nodes."""
        if not self._matches(self.path):
            state = "is damaged, or is not" if self.path.exists() else "is missing. It is"
            raise CourtsideError(f"{self.path} {state} {self.origin}. {self.remedy}")
        return self.path

    def fetch(self) -> Path:
        if self.download and not self._matches(self.path):
            with cache_lock(self.path):
                if not self._matches(self.path):
                    self._replace(self.download)
        return self.checked()

    def _matches(self, path: Path) -> bool:
        return path.exists() and sha256(path).startswith(self.sha256)

    def _replace(self, download: Callable[[Path], None]) -> None:
        with atomic(self.path) as unchecked:
            try:
                download(unchecked)
                if not self._matches(unchecked):
                    raise ValueError(f"its SHA-256 is {sha256(unchecked)}, not {self.sha256}")
            except Exception as error:
                raise CourtsideError(
                    f"Could not download {self.origin}: {error}\n"
                    f"Check the network and try again, or copy the file to {self.path}."
                ) from error


def published(name: str, url: str, digest: str | None = None) -> Pretrained:
    """The file at `url`, which `courtside fetch` knows as `name`."""
    file = PurePosixPath(url)
    if not digest:
        # OpenMMLab and ptlflow end a name with the start of its SHA-256, a date, or both.
        undated = re.sub(r"[-_]20[12]\d[01]\d[0-3]\d$", "", file.stem)
        if not (stated := re.search(r"[-_]([0-9a-f]{8})$", undated)):
            raise CourtsideError(
                f"{url} has no hash in its name, so a download could not be checked. "
                "Download it yourself, and name the file in the stage's `weights`."
            )
        digest = stated[1]
    return Pretrained(file.name, digest, url, FETCH_REMEDY.format(name), partial(_from_url, url))


def _from_url(url: str, target: Path) -> None:
    # pooch.retrieve would insist on all the digits of the hash.
    from pooch import HTTPDownloader

    HTTPDownloader(timeout=60, chunk_size=2**20)(url, target, None)


def from_hub(repository: str, file: str, revision: str, target: Path) -> None:
    # The hub's own cache would keep a second copy, and hand a damaged one out again.
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        options = {"revision": revision, "local_dir": folder, "force_download": True}
        Path(hub().hf_hub_download(repository, file, **options)).replace(target)


def hub() -> Any:
    """huggingface_hub, without telemetry."""
    import huggingface_hub.constants
    import huggingface_hub.errors

    # The variable is read on import, and timm may have imported the hub already.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
    return huggingface_hub


RESNET18_REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
RESNET18 = Pretrained(
    "resnet18.a1_in1k.safetensors",
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
    "model.safetensors of timm/resnet18.a1_in1k on huggingface.co",
    FETCH_REMEDY.format("resnet18"),
    partial(from_hub, "timm/resnet18.a1_in1k", "model.safetensors", RESNET18_REVISION),
)
# The wheel that holds it cannot be installed beside NumPy 2, and later ones lack it.
BLAZEPOSE = Pretrained(
    "blazepose/pose_landmark_full.tflite",
    "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    "the BlazePose model of Google's mediapipe 0.10.21",
    "Install courtside again.",
)
YOLO11N_SEG = published(
    "yolo11n-seg",
    "https://github.com/ultralytics/assets/releases/download/v8.4.0/yolo11n-seg.pt",
    "55ed65c56c91713d23e8402371c6c49a6fd84f257f7dce452e8d70e41dcbe152",
)
PRETRAINED = {"resnet18": RESNET18, "blazepose": BLAZEPOSE, "yolo11n-seg": YOLO11N_SEG}
