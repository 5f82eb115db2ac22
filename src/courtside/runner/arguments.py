"""A stage's arguments as one word that is safe in any shell.

On Windows, Snakemake quotes neither `&` nor `%`, so no file name or title may stand in a command.
"""

import base64
import hashlib
import json
import zlib
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from courtside.files import read_text, write_text

MAX_WORD_LENGTH = 6000
"""cmd.exe takes 8,191 characters for the whole command."""


def pack(arguments: dict[str, Any]) -> str:
    """Compressed JSON in base64, or `@FILE` where that is too long."""
    text = json.dumps(to_jsonable_python(arguments))
    word = base64.urlsafe_b64encode(zlib.compress(text.encode())).decode()
    if len(word) <= MAX_WORD_LENGTH:
        return word
    path = Path(".snakemake/courtside-arguments", hashlib.sha256(text.encode()).hexdigest())
    if not path.exists():
        write_text(path, text)
    return f"@{path.as_posix()}"


def unpack(word: str) -> dict[str, Any]:
    """What `pack` made, or plain JSON."""
    if word.startswith("@"):
        return json.loads(read_text(Path(word[1:])))
    if word.lstrip().startswith("{"):
        return json.loads(word)
    return json.loads(zlib.decompress(base64.urlsafe_b64decode(word)))
