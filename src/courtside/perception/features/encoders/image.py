"""Any of timm's image models, as a pooled embedding with the preprocessing of its training."""

import logging
from collections.abc import Callable
from typing import Any
from unittest.mock import patch

import numpy as np
import timm
from PIL import Image
from timm.data import create_transform, resolve_model_data_config
from torch import nn

from courtside.perception.features.encoders.preprocessing import OnBytes
from courtside.perception.inference.checkpoints import Checkpoint, State

log = logging.getLogger(__name__)


def load_image_model(
    name: str, checkpoint: Checkpoint, from_hub: bool
) -> tuple[Callable[[np.ndarray], np.ndarray], OnBytes]:
    """What cuts the network's input from a picture, and the network without its classifier."""
    model, state = _build(name, checkpoint)
    config = model.pretrained_cfg
    heads = config.get("classifier") or ()
    # Some of the hub's files hold parts that timm does not build. In a user's file, an
    # unknown part more likely means another architecture.
    unused = state if from_hub else [heads] if isinstance(heads, str) else heads
    checkpoint.fill(model, state, {layer.split(".")[0] for layer in unused})
    if "quickgelu" not in name and "QuickGELU" in str(config.get("notes")):
        log.warning("%s was trained with QuickGELU. Use timm's quickgelu variant of it.", name)

    data = resolve_model_data_config(model)
    transform = create_transform(**data, normalize=False)

    def crop(picture: np.ndarray) -> np.ndarray:
        return np.asarray(transform(Image.fromarray(picture))).transpose(1, 2, 0)

    return crop, OnBytes(model, data["mean"], data["std"])


def _build(name: str, checkpoint: Checkpoint) -> tuple[Any, State]:
    """The model, not yet loaded, and the checkpoint's tensors under the model's names.

    timm translates layouts such as OpenCLIP's, but then leaves whatever is missing at random
    values. So its last step is intercepted.
    """
    overlay = {"state_dict": checkpoint.read(), "custom_load": False}
    with patch.object(nn.Module, "load_state_dict") as load:
        load.return_value.missing_keys = load.return_value.unexpected_keys = []
        try:
            model: Any = timm.create_model(
                name, pretrained=True, pretrained_cfg_overlay=overlay, num_classes=0
            )
        # Each family of models translates in its own way, and fails in its own way.
        except Exception as error:
            raise checkpoint.refusal(f"timm could not adapt it ({error})") from error
    # The model would otherwise keep a second copy of its weights.
    model.pretrained_cfg.pop("state_dict", None)
    return model, load.call_args.args[0]
