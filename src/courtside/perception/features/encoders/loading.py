"""From the settings to an encoder that runs on torch."""

from functools import partial
from pathlib import Path

import numpy as np

from courtside.errors import CourtsideError
from courtside.perception.features.encoders.c3d import load_c3d
from courtside.perception.features.encoders.kinds import FRAMES, ImageEncoder, VideoEncoder
from courtside.perception.features.encoders.p3d import load_p3d
from courtside.perception.features.maps import whole_cells
from courtside.perception.inference.checkpoints import Checkpoint
from courtside.perception.inference.probes import probes
from courtside.perception.inference.runtime import on_torch
from courtside.settings.clips import DEFAULT_ENCODER, VIDEO_ENCODERS, ClipSettings
from courtside.settings.section import Compute
from courtside.weights.timm_models import fetched_model, find_model


def load_encoder(
    settings: ClipSettings, compute: Compute, receipt: Path | None = None
) -> ImageEncoder | VideoEncoder:
    if (name := settings.encoder) not in VIDEO_ENCODERS or not settings.weights:
        return _image_encoder(settings, compute, receipt)
    checkpoint = Checkpoint(settings.weights, name, f"Set clips.weights to {VIDEO_ENCODERS[name]}.")
    crop, module = {"c3d": load_c3d, "p3d": load_p3d}[name](checkpoint)
    network = on_torch(module, compute, np.stack([crop(probes()[0])] * FRAMES))
    return VideoEncoder(
        f"{name}, {network}",
        crop,
        lambda clips: [embedding for [embedding] in network.each(clips)],
        -(-network.batch_size // 4),
    )


def _image_encoder(settings: ClipSettings, compute: Compute, receipt: Path | None) -> ImageEncoder:
    # Importing timm takes seconds that C3D and P3D need not spend.
    from courtside.perception.features.encoders.image import load_image_model

    if settings.weights:
        name, repository, _ = find_model(settings.encoder, VIDEO_ENCODERS)
        path, label = settings.weights, name
    else:
        fetched, path = fetched_model(settings.encoder, receipt)
        name, repository = fetched.model, fetched.repository
        label = f"{name} {fetched.sha256}"
    example = f", such as the one at https://huggingface.co/{repository}" if repository else ""
    remedy = f"Set clips.weights to a state_dict of timm's {name}{example}."
    crop, module = load_image_model(name, Checkpoint(path, name, remedy), not settings.weights)
    if settings.encoder == DEFAULT_ENCODER:
        # Other weights do not change what the default sees, which is the whole picture.
        crop = partial(whole_cells, stride=32)
    network = on_torch(module, compute, crop(probes(384, 224)[0]))

    def embed(pictures: list[np.ndarray]) -> list[np.ndarray]:
        embeddings = [embedding for [embedding] in network.each(list(map(crop, pictures)))]
        if embeddings[0].ndim != 1:
            raise CourtsideError(
                f"{name} gives an array of {embeddings[0].shape} for a picture, not one vector. "
                "Set clips.encoder to a model that pools its features."
            )
        return embeddings

    return ImageEncoder(f"{label}, {network}", embed, network.batch_size)
