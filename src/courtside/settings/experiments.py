"""Which comparisons `snakemake experiments` makes, and how often."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PositiveInt

from courtside.settings.data import SEVERAL
from courtside.settings.section import ExistingPath, Section

STUDIES = Path(__file__).parents[1] / "experiments" / "studies"
SHIPPED = ("narrative", "dense")


def _or_shipped(study: Any) -> Any:
    return STUDIES / f"{study}.yaml" if study in SHIPPED else study


StudyFile = Annotated[ExistingPath, BeforeValidator(_or_shipped)]


class ExperimentSettings(Section):
    studies: Annotated[tuple[StudyFile, ...], *SEVERAL] | None = None
    systems: Annotated[tuple[str, ...], *SEVERAL] | None = None
    seeds: Annotated[int, Field(ge=1, le=100)] = 3
    folds: Annotated[int, Field(ge=2, le=100)] | None = None
    top: PositiveInt | None = None
