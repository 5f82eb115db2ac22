"""Download a pretrained file into the user's cache, so that no later job needs a network."""

from pathlib import Path

from courtside.files import write_text
from courtside.perception.backends import find_pretrained


def fetch(name: str, output: Path) -> None:
    """`output` only records that it was done."""
    weights = find_pretrained(name)
    weights.fetch()
    write_text(output, f"{weights.sha256}  {weights.file_name}\n")
