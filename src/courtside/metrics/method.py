"""The choices that make two published scores differ."""

from dataclasses import dataclass
from pathlib import Path

from courtside.errors import CourtsideError

PROTOCOLS = (2017, 2018, 2019)
SODA_FORMS = ("merged", "best", "mean")


@dataclass(frozen=True)
class Method:
    """How to score. The fields are the options of `courtside score`, in their order."""

    protocol: int = 2019
    true_events: bool = False
    paragraph: bool = False
    only_available: bool = False
    soda: str = "merged"
    spice: bool = False
    verbs: Path | None = None

    def __post_init__(self) -> None:
        for name, value, choices in [
            ("protocol", self.protocol, PROTOCOLS),
            ("form of SODA_c", self.soda, SODA_FORMS),
        ]:
            if value not in choices:
                raise CourtsideError(
                    f"There is no {name} {value!r}. Choose from {', '.join(map(str, choices))}."
                )
        if self.true_events and self.paragraph:
            raise CourtsideError("Score either true events or paragraphs, not both at once.")
