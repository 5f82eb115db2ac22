"""Loading a model once for many videos."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Model = TypeVar("Model")

_kept: list[dict[tuple[Callable, str], Any]] = []


@contextmanager
def keeping_models(models: dict | None = None) -> Iterator[None]:
    """Within this, stages with the same settings share their models. Weights must not change."""
    _kept.append({} if models is None else models)
    try:
        yield
    finally:
        _kept.pop()


def kept_loaded(load: Callable[Arguments, Model]) -> Callable[Arguments, Model]:
    @wraps(load)
    def loaded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Model:
        models, key = _kept[-1] if _kept else {}, (load, repr((arguments, keywords)))
        if key not in models:
            models[key] = load(*arguments, **keywords)
        return models[key]

    return loaded
