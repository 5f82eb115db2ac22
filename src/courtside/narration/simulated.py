"""Simulated clips as examples, made once and kept in shards."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import fields
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from safetensors.torch import load_file, save
from torch.utils.data import Dataset
from tqdm import tqdm

from courtside.basketball.commentary import every_sentence
from courtside.corpus.vocabulary import Vocabulary
from courtside.files import atomic
from courtside.narration.batch import Example, collate
from courtside.narration.examples import make_example
from courtside.narration.settings import GeometrySettings
from courtside.simulation.game.clips import CLIPS_OF_A_GAME, simulate_clips

SHARD_FORMAT = "v3"
GAMES_IN_A_SHARD = 25
CLIPS_IN_A_SHARD = GAMES_IN_A_SHARD * CLIPS_OF_A_GAME
VOCABULARY = Vocabulary.build(every_sentence())


class SimulatedClips(Dataset):
    """The shards with these numbers. No game is in two of them."""

    def __init__(
        self, folder: Path, shards: range, settings: GeometrySettings, seed: int, workers: int
    ) -> None:
        folder /= "-".join([SHARD_FORMAT, str(seed), *settings.cues, str(settings.skeletons)])
        paths = {number: folder / f"{number}.safetensors" for number in shards}
        missing = {number: path for number, path in paths.items() if not path.exists()}
        with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
            made = pool.map(partial(_make_shard, settings, seed), missing, missing.values())
            list(tqdm(made, "simulating", len(missing), unit="shard", mininterval=10, delay=5))
        self._shards = [load_file(path) for path in paths.values()]

    def __len__(self) -> int:
        return len(self._shards) * CLIPS_IN_A_SHARD

    def __getitem__(self, index: int) -> Example:
        shard, row = divmod(index, CLIPS_IN_A_SHARD)
        return Example(**{name: values[row] for name, values in self._shards[shard].items()})


def _make_shard(settings: GeometrySettings, seed: int, number: int, path: Path) -> None:
    batch = collate(
        [
            make_example(clip.scene, settings, VOCABULARY, clip.events, clip.holder)
            for game in range(GAMES_IN_A_SHARD)
            for clip in simulate_clips([seed, number, game])
        ]
    )
    columns = {field.name: getattr(batch, field.name) for field in fields(batch)}
    halved = {name: columns[name].half() for name in ("play", "players", "skeletons")}
    with atomic(path) as partial_path:
        partial_path.write_bytes(save(columns | halved))
