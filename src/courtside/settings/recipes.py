"""Where each recipe departs from the sections' own defaults."""

from typing import Any

Sections = dict[str, dict[str, Any]]

PAPER_NETWORKS: Sections = {
    "narrator": {
        "skeletons": 10,
        "action_mlp": (2048, 1024, 512),
        "branch_size": 1024,
        "encoder_size": 512,
        "decoder_size": 1024,
        "word_size": 512,
        "dropout": 0,
        "init_std": 0.01,
        "relative_inputs": False,
        "shortcuts": False,
        "proposal_inputs": "clips",
        "clip_size": 500,
        "proposal_size": 256,
        "anchors": 64,
    },
    "geometry": {"pretrained": False, "cues": ()},
    "dense": {
        "pca": 500,
        "length": 1024,
        "layers": 9,
        "base_size": 1024,
        "anchor_size": 512,
        "kernel": 3,
        "shifts": 1,
        "changes": False,
        "word_size": 1024,
        "decoder_size": 1024,
        "event_at_every_word": False,
        "dropout": 0,
    },
    "baseline": {
        "pca": 500,
        "length": 1024,
        "frames": 26,
        "word_size": 1024,
        "decoder_size": 1024,
        "proposal_size": 512,
        "dropout": 0,
    },
    "phases": {
        "learning_rate": 1e-5,
        "described": None,
        "relative_coordinates": False,
        "sentence_weight": 20,
        "fluent_only": False,
        "cross_entropy_weight": 0,
    },
}
PLAIN_ADAM = {
    "batch_size": 1,
    "schedule": "constant",
    "weight_decay": 0,
    "gradient_clip": None,
    "augment": False,
}
TRAINING: dict[tuple[str, str], dict[str, Any]] = {
    ("compact", "narrator"): {},
    ("paper", "narrator"): PLAIN_ADAM | {"epochs": 300, "learning_rate": 1e-3},
    ("compact", "geometry"): {"epochs": 40, "learning_rate": 1e-3},
    ("paper", "geometry"): PLAIN_ADAM | {"epochs": 300, "learning_rate": 1e-3},
    ("compact", "dense"): {"epochs": 10, "batch_size": 16, "learning_rate": 2e-3},
    ("paper", "dense"): PLAIN_ADAM | {"epochs": 20, "learning_rate": 1e-5},
}
TRAINING |= {(recipe, "baseline"): TRAINING[recipe, "dense"] for recipe in ("compact", "paper")}


def recipe_defaults(recipe: str, family: str) -> Sections:
    return (PAPER_NETWORKS if recipe == "paper" else {}) | {"training": TRAINING[recipe, family]}
