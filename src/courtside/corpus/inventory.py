"""A run's videos, as they were when it began. The next run takes their ids from it."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from courtside.cache.store import Cache
from courtside.corpus.keys import name_some
from courtside.corpus.manifest import read_manifest
from courtside.corpus.videos import INVENTORY, assign_ids, find_videos, possible_ids
from courtside.errors import CourtsideError
from courtside.files import read_json, write_text
from courtside.video.fingerprint import fingerprint

SIMULATED = "simulated"
"""The fingerprint of a video that the run makes itself."""


@dataclass(frozen=True)
class Inventory:
    root: str
    """The video or folder that was named. Empty where it is not known."""
    folder: str
    """That folder, or the video's."""
    names: dict[str, str]
    """Each id's path below that folder."""
    fingerprints: dict[str, str]

    @classmethod
    def take(cls, root: Path, results: Path | None = None) -> Self:
        """Of a video or a folder. Those that an earlier run left in `results` keep their ids."""
        earlier = cls.read(results) if results else cls("", "", {}, {})
        paths = find_videos(root, set(earlier.names.values()))
        folder = (root.parent if root.is_file() else root).resolve()
        contents = {name: fingerprint(path) for name, path in paths.items()}
        kept = _kept_ids(contents, earlier, results) if results else {}
        names = assign_ids(paths, kept)
        fingerprints = {video: contents[name] for video, name in names.items()}
        return cls(str(root.resolve()), str(folder), names, fingerprints)

    @classmethod
    def read(cls, results: Path) -> Self:
        """Results of format 1 may have only their manifest to tell it."""
        if (results / INVENTORY).exists():
            return cls(**read_json(results / INVENTORY))
        rows = read_manifest(path) if (path := results / "videos.tsv").exists() else []
        indexed = {row.id: _indexed_fingerprint(results, row.id) for row in rows}
        real = {
            video: content
            for video, content in indexed.items()
            if content and not (results / f"simulated/videos/{video}.mp4").exists()
        }
        return cls("", "", {row.id: row.path for row in rows if row.id in real}, real)

    def write(self, results: Path) -> None:
        # A file's name need not be valid Unicode, so it is escaped.
        write_text(results / INVENTORY, json.dumps(asdict(self)))

    def path(self, video: str) -> Path:
        return Path(self.folder, self.names[video])

    def check_may_replace(self, results: Path) -> None:
        """Videos may come and go in one folder, and the folder may move."""
        earlier, present = self.read(results), {SIMULATED, *self.fingerprints.values()}
        if earlier.root == self.root:
            return
        indexed = [video for video in earlier.names if (results / "features" / video).exists()]
        lost = [earlier.names[v] for v in indexed if earlier.fingerprints[v] not in present]
        remains = earlier.root and any(earlier.path(video).exists() for video in indexed)
        if lost and (remains or len(lost) == len(indexed)):
            raise CourtsideError(
                f"{results.absolute()} holds the results of other videos ({name_some(lost)}), and "
                "this run would replace them. Give it another output folder, with -o (or "
                "Snakemake's --directory). Or put all the videos in one folder, and name that."
            )


def _kept_ids(contents: dict[str, str], earlier: Inventory, results: Path) -> dict[str, str]:
    """A video keeps its id at the same path, and takes its caches along to another one."""
    kept = {video: name for video, name in earlier.names.items() if name in contents}
    moved = {
        (Path(earlier.names[video]).name, earlier.fingerprints[video]): video
        for video in earlier.names.keys() - kept.keys()
    }
    for name in sorted(contents.keys() - kept.values(), key=lambda name: (name.count("/"), name)):
        matches = [moved.get((Path(name).name, contents[name]))]
        matches += [
            v for v in possible_ids(name) if _indexed_fingerprint(results, v) == contents[name]
        ]
        if video := next((video for video in matches if video and video not in kept), None):
            kept[video] = name
    return kept


def _indexed_fingerprint(results: Path, video: str) -> str | None:
    with suppress(CourtsideError):
        return Cache(results / "features" / video / "frames.h5").header.fingerprint
    return None
