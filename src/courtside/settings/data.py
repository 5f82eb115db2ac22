"""Settings that say where annotations and imported features are, and how to split them."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveFloat

from courtside.settings.section import ExistingPath, Section, as_typed, existing

ID = "{id}"
INSTANT = 2.0
"""Seconds around an annotation that has one time."""


def _one_or_more(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _of_all_splits(value: Any) -> Any:
    """Features may come by split. The annotations alone say which video is in which."""
    if not isinstance(value, dict):
        return value
    return [pattern for patterns in value.values() for pattern in _one_or_more(patterns)]


def _pattern_or_existing(path: Path) -> Path:
    if str(path).startswith("[") and str(path).endswith("]"):
        raise ValueError(
            'in a list, each pattern goes in quotes: ["{id}_rgb.npy", "{id}_flow.npy"]'
        )
    if ID not in str(path):
        if "{" in str(path) and not path.exists():
            raise ValueError(f"a pattern marks the place of the video's name with {ID}")
        return existing(path)
    if str(path).count(ID) > 1:
        raise ValueError(f"a pattern has {ID} once. Write * for other parts that vary")
    return path.expanduser()


SEVERAL = BeforeValidator(_one_or_more), Field(min_length=1)
Files = Annotated[tuple[ExistingPath, ...], *SEVERAL]
Pattern = Annotated[Path, BeforeValidator(as_typed), AfterValidator(_pattern_or_existing)]
Patterns = Annotated[tuple[Pattern, ...], *SEVERAL, BeforeValidator(_of_all_splits)]


class SplitFiles(Section):
    """Several files for one split are several references for the same videos."""

    train: Files | None = None
    validation: Files | None = None
    test: Files | None = None


class SplitSettings(Section):
    validation: Annotated[float, Field(ge=0, lt=0.5)] = 0.15
    test: Annotated[float, Field(ge=0, lt=0.5)] = 0.2
    seed: NonNegativeInt | None = None
    choose_on_test: bool = False


class ImportSettings(Section):
    rate: Annotated[tuple[PositiveFloat, ...], *SEVERAL] | None = None
    key: str | None = None


class ImportedFeatures(ImportSettings):
    """All that a stage needs to find them."""

    patterns: Patterns
