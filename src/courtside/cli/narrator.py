"""The command that makes the shipped narrator."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from courtside.errors import CourtsideError


def train(
    output: Annotated[Path, typer.Option("--output", "-o", help="The model's folder to write.")],
    annotations: Annotated[
        Path | None, typer.Option(help="Real clips to adapt to. Default: simulation only.")
    ] = None,
    results: Annotated[
        Path, typer.Option(help="The workflow's results for those clips. Work is kept there too.")
    ] = Path("results"),
    clips: Annotated[int, typer.Option(min=1, help="Simulated clips of up to 10 s.")] = 30_000,
    epochs: Annotated[int, typer.Option(min=1, help="Each has 200 steps of 16 clips.")] = 80,
    threads: Annotated[int, typer.Option(min=1)] = 1,
    device: str = "auto",
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Pretrain a geometry narrator on simulated games. Run it again to resume."""
    import torch

    from courtside.corpus.annotations import repair
    from courtside.corpus.manifest import read_manifest
    from courtside.corpus.splits import gather_annotations
    from courtside.narration.pretraining import adapt, in_stock_phrases, pretrain
    from courtside.narration.scenes import VideoScenes
    from courtside.settings.section import Compute

    real = {}
    if annotations:
        if not (manifest := results / "videos.tsv").exists():
            raise CourtsideError(f"{results} has no videos.tsv. Build the `features` target first.")
        usable = {row.id: row.path for row in read_manifest(manifest) if row.usable}
        gathered = gather_annotations(annotations, usable)
        [real] = repair({video: files[0] for video, files in gathered.items() if video in usable})
        # A mistake should not come to light only after the pretraining.
        in_stock_phrases(real, seed)
        for video in real:
            VideoScenes(results / "features" / video)
    torch.set_num_threads(threads)
    compute, shards = Compute(device=device, threads=threads), results / "simulated-clips"
    folder = results / "models" / "pretrained" if real else output
    pretrained = pretrain(folder, shards, clips=clips, epochs=epochs, compute=compute, seed=seed)
    if real:
        adapt(pretrained, results / "features", real, output, shards, compute)
    shutil.rmtree(shards)
    print(f"Wrote {output}. To narrate with it, set checkpoint={output}.")
