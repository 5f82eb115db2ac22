"""From the settings to an encoder that runs on torch."""

from functools import partial
from pathlib import Path

import numpy as np

from courtside.errors import CourtsideError
from courtside.perception.encoders.c3d import load_c3d
from courtside.perception.encoders.checkpoints import Checkpoint
from courtside.perception.encoders.kinds import FRAMES, ImageEncoder, VideoEncoder
from courtside.perception.encoders.p3d import load_p3d
from courtside.perception.features import whole_cells
from courtside.perception.probes import probes
from courtside.perception.runtime import on_torch
from courtside.settings.clips import DEFAULT_ENCODER, VIDEO_ENCODERS, ClipSettings
from courtside.settings.section import Compute
from courtside.weights.timm_models import fetched_model, find_model


def load_encoder(
    settings: ClipSettings, compute: Compute, receipt: Path | None = None
) -> ImageEncoder | VideoEncoder:
    if settings.encoder in VIDEO_ENCODERS and settings.weights:
        return _video_encoder(settings.encoder, settings.weights, compute)
    return _image_encoder(settings, compute, receipt)


def _video_encoder(name: str, weights: Path, compute: Compute) -> VideoEncoder:
    load = {"c3d": load_c3d, "p3d": load_p3d}[name]
    crop, module = load(Checkpoint(weights, name, VIDEO_ENCODERS[name]))
    network = on_torch(module, compute, np.stack([crop(probes()[0])] * FRAMES))
    return VideoEncoder(
        f"{name}, {network}",
        crop,
        lambda clips: [embedding for [embedding] in network.each(clips)],
        -(-network.batch_size // 4),
    )


def _image_encoder(settings: ClipSettings, compute: Compute, receipt: Path | None) -> ImageEncoder:
    # Importing timm takes seconds that C3D and P3D need not spend.
    from courtside.perception.encoders.image import load_image_model

    if settings.weights:
        model = find_model(settings.encoder, VIDEO_ENCODERS)
        name, path, label = model.name, settings.weights, model.name
        repository = model.repository
    else:
        fetched = fetched_model(settings.encoder, receipt)
        name, path, label = fetched.model, fetched.path, f"{fetched.model} {fetched.sha256}"
        repository = fetched.repository
    source = f"a state_dict of timm's {name}"
    if repository:
        source += f", such as the one at https://huggingface.co/{repository}"
    crop, module = load_image_model(name, Checkpoint(path, name, source), not settings.weights)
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
