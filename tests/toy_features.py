"""Videos of made-up features in which each kind of event has its own direction and sentence."""

import h5py
import numpy as np
from pydantic_core import to_jsonable_python

from courtside.basketball.events import Event
from courtside.captioning.checkpoint import Checkpoint
from courtside.captioning.fitting import fit_model
from courtside.corpus.annotations import Annotation
from courtside.settings.data import ImportedFeatures
from courtside.settings.loading import load_settings
from courtside.settings.models import CaptionSettings
from courtside.settings.section import Compute

SENTENCES = [
    "A woman chops onions.",
    "A dog runs on the beach.",
    "Two men play tennis.",
    "The child paints a wall.",
]
WIDTH = 12
SMALL = {"length": 32, "layers": 4, "base_size": 32, "anchor_size": 32, "shifts": 3, "dropout": 0}
SMALL |= {"word_size": 24, "decoder_size": 48}


def toy_video(seed):
    """Two or three events, at one row a second."""
    random = np.random.default_rng(seed)
    kinds = random.permutation(len(SENTENCES))[: random.integers(2, 4)]
    lengths = random.integers(8, 20, len(kinds))
    features = np.eye(WIDTH)[np.repeat(kinds, lengths)]
    ends = lengths.cumsum().tolist()
    events = map(Event, [0, *ends], ends, [SENTENCES[kind] for kind in kinds])
    return features + random.normal(0, 0.1, features.shape), Annotation(tuple(events), ends[-1])


def write_toys(path, seeds):
    videos = {f"v_toy{seed}": toy_video(seed) for seed in seeds}
    with h5py.File(path, "w") as file:
        file.update({video: features for video, (features, _) in videos.items()})
    return ImportedFeatures(patterns=path), {video: truth for video, (_, truth) in videos.items()}


def fit(features, train, validation, folder, **config):
    """Any model, through JSON as in a job."""
    config["training"] = {"augment": False} | config.get("training", {})
    settings = load_settings({"device": "cpu"} | config)
    arguments = to_jsonable_python(settings.training_arguments)
    fit_model(settings.model, features, train, validation, folder, settings.compute, **arguments)
    return Checkpoint.load(folder, settings.model)


def predictor(trained, features, videos, **settings):
    durations = {video: annotation.duration for video, annotation in videos.items()}
    return trained.predictor(
        features, durations, CaptionSettings(**settings), Compute(device="cpu")
    )
