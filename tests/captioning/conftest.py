from contextlib import nullcontext

import pytest


@pytest.fixture(autouse=True, scope="module")
def one_meteor(meteor):
    """The real one, started once for all that train or score here."""
    with pytest.MonkeyPatch.context() as patch:
        for module in ("captioning.dense.model", "stages.score"):
            patch.setattr(f"courtside.{module}.Meteor", lambda **_: nullcontext(meteor))
        yield
