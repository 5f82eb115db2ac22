"""The pretrained files that backends need, where they come from and where they are kept."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import urllib.request
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import platformdirs

from courtside.errors import CourtsideError
from courtside.files import atomic, sha256

SHIPPED_COURT_HEAD = Path(__file__).with_name("court.safetensors")
SHIPPED_NARRATOR = Path(__file__).with_name("narrator")


def cache_folder() -> Path:
    return Path(os.environ.get("COURTSIDE_CACHE") or platformdirs.user_cache_dir("courtside"))


@dataclass(frozen=True)
class Pretrained:
    """A file that is downloaded once per user and checked by its hash."""

    file_name: str
    sha256: str
    """All its digits, or the first eight where the publisher states no more."""
    origin: str
    download: Callable[[Path], None]
    fetch_command: str = "courtside fetch"

    @property
    def path(self) -> Path:
        return cache_folder() / self.file_name

    def checked(self) -> Path:
        """The file's path. Never touches the network, so it is safe on compute nodes."""
        remedy = f"Run `{self.fetch_command}` on a machine with a network connection."
        if not self.path.exists():
            raise CourtsideError(f"{self.path} is missing. It is {self.origin}. {remedy}")
        if not sha256(self.path).startswith(self.sha256):
            raise CourtsideError(f"{self.path} is damaged, or is not {self.origin}. {remedy}")
        return self.path

    def fetch(self) -> Path:
        if self.path.exists() and sha256(self.path).startswith(self.sha256):
            return self.path
        with atomic(self.path) as unchecked:
            try:
                self.download(unchecked)
            except Exception as error:
                raise CourtsideError(
                    f"Could not download {self.origin}: {error}\n"
                    f"Check the network, or copy the file to {self.path}."
                ) from error
            if not (found := sha256(unchecked)).startswith(self.sha256):
                raise CourtsideError(
                    f"The download of {self.origin} has SHA-256 {found}, not {self.sha256}. "
                    f"Try again, or copy the right file to {self.path}."
                )
        return self.path


def published(name: str, url: str, digest: str | None = None) -> Pretrained:
    """The file at `url`, which `courtside fetch` knows as `name`.

    OpenMMLab and ptlflow put the start of a checkpoint's SHA-256 in its file name.
    """
    file_name = url.rpartition("/")[2]
    if not digest:
        if not (stated := re.search(r"-([0-9a-f]{8})(?:_\d{8})?\.\w+$", file_name)):
            raise CourtsideError(
                f"{url} has no hash in its name, so a download could not be checked. "
                "Download it yourself, and name the file in the stage's `weights`."
            )
        digest = stated[1]
    return Pretrained(file_name, digest, url, partial(_download, url), f"courtside fetch {name}")


def _download(url: str, target: Path) -> None:
    with urllib.request.urlopen(url, timeout=60) as response, target.open("wb") as file:
        shutil.copyfileobj(response, file)


def _download_resnet(target: Path) -> None:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    revision = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
    source = hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors", revision=revision)
    shutil.copyfile(source, target)


def _download_blazepose(target: Path) -> None:
    # This wheel cannot be installed beside NumPy 2, and later ones lack the model. Naming a
    # platform gets the same wheel on every machine.
    command = [sys.executable, "-m", "pip", "download", "mediapipe==0.10.21", "--no-deps"]
    command += ["--only-binary=:all:", "--platform=manylinux_2_28_x86_64", "--python-version=3.11"]
    with tempfile.TemporaryDirectory() as folder:
        pip = subprocess.run([*command, "--dest", folder], capture_output=True, text=True)
        if pip.returncode:
            raise OSError(pip.stderr.strip().splitlines()[-1])
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            member = "mediapipe/modules/pose_landmark/pose_landmark_full.tflite"
            target.write_bytes(wheel.read(member))


RESNET18 = Pretrained(
    "resnet18.a1_in1k.safetensors",
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
    "model.safetensors of timm/resnet18.a1_in1k on huggingface.co",
    _download_resnet,
)
BLAZEPOSE = Pretrained(
    "pose_landmark_full.tflite",
    "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    "pose_landmark_full.tflite from Google's mediapipe 0.10.21 wheel",
    _download_blazepose,
)
YOLO11N_SEG = published(
    "yolo11n-seg",
    "https://github.com/ultralytics/assets/releases/download/v8.4.0/yolo11n-seg.pt",
    "55ed65c56c91713d23e8402371c6c49a6fd84f257f7dce452e8d70e41dcbe152",
)
PRETRAINED = {"resnet18": RESNET18, "blazepose": BLAZEPOSE, "yolo11n-seg": YOLO11N_SEG}
