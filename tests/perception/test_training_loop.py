import math

import pytest
import torch
from disks import full_disk

from courtside.errors import CourtsideError
from courtside.settings.models import TrainingSettings
from courtside.settings.section import Compute
from courtside.training.loop import Data, Resume, Trainer


class Line(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.slow, self.fast = (torch.nn.Parameter(torch.zeros(5000)) for _ in range(2))

    def forward(self, batch):
        return {"line": (batch * (self.slow + self.fast)).sum()}


def trainer_of(model, **settings):
    settings = TrainingSettings(learning_rate=1, weight_decay=0, **settings)
    return Trainer(model, settings, Compute(device="cpu"), {"fast": 3})


def test_steps_warm_up_on_a_cosine_and_a_named_part_learns_faster(tmp_path):
    model = Line()
    losses = (model(1)["line"] for _ in range(4))
    trainer_of(model).fit_steps(lambda _: losses, 4, Resume(tmp_path / "run.pt", ""), "line")
    # Under a constant gradient, Adam moves by the learning rate in each step.
    moved = sum((n + 1) / 100 * (1 + math.cos(math.pi * n / 4)) / 2 for n in range(4))
    assert [model.slow[0].item(), model.fast[0].item()] == pytest.approx([-moved, -3 * moved], 1e-4)


@pytest.mark.parametrize(
    "bad_loss",
    [lambda model: model(torch.nan)["line"], lambda model: (0 * model.slow.sum()).sqrt()],
    ids=["loss", "gradient alone"],
)
def test_training_that_diverges_stops_and_saves_nothing(tmp_path, bad_loss):
    model = Line()

    def losses(_start):
        yield model(1)["line"]
        yield bad_loss(model)

    with pytest.raises(CourtsideError, match="map diverged in step 2"):
        trainer_of(model).fit_steps(losses, 2, Resume(tmp_path / "run.pt", ""), "map")
    assert not any(tmp_path.iterdir())


@pytest.mark.usefixtures("capsys")  # Keeps the progress bar off the full disk.
@pytest.mark.parametrize("room", [0, 700, 60_000])
def test_a_full_disk_names_the_resume_file_and_a_rerun_gives_the_clean_result(tmp_path, room):
    def fit(name):
        model, data = Line(), Data([1.0, 2.0], None, lambda batch: torch.tensor(sum(batch)))
        trainer_of(model, epochs=2).fit(data, Resume(tmp_path / name, ""), 0)
        return model.state_dict()

    with pytest.raises(CourtsideError, match=r"resume\.pt could not be written"), full_disk(room):
        fit("resume.pt")
    assert not any(tmp_path.iterdir())
    torch.testing.assert_close(fit("resume.pt"), fit("clean.pt"), atol=0, rtol=0)
