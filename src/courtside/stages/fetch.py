"""Download a pretrained file into the user's cache, so that no later job needs a network."""

from pathlib import Path

from courtside.files import write_text
from courtside.weights.catalog import PRETRAINED


def fetch(name: str, output: Path) -> None:
    """`output` only records that it was done."""
    weights = PRETRAINED[name]
    weights.fetch()
    write_text(output, f"{weights.sha256}  {weights.file_name}\n")
