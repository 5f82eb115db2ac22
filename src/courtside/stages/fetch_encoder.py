"""Download a timm model into the user's cache, so that the clips job needs no network."""

from pathlib import Path

from courtside.weights.timm_models import fetch_model


def fetch_encoder(name: str, output: Path) -> None:
    """`output` is a receipt: the revision and the hash that every clips job then insists on."""
    fetch_model(name).save(output)
