import os
from pathlib import Path

import pytest
from hypothesis import settings

# Tests run side by side, and a thread per core in each would slow them all tenfold.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def test_data():
    """The `data` folder of real footage, labels and reference scores, which cannot be shipped."""
    root = os.environ.get("COURTSIDE_TEST_DATA")
    if not root or not (Path(root) / "data").is_dir():
        pytest.skip("COURTSIDE_TEST_DATA does not name a folder with real test data")
    return (Path(root) / "data").resolve()


@pytest.fixture(scope="session")
def meteor():
    from courtside.metrics.meteor import Meteor

    with Meteor() as running:
        yield running


@pytest.fixture(scope="module")
def warm(loaded_models):
    """The networks stay loaded from one such module to the next, as in a worker."""
    from courtside.loaded import keeping_models

    with keeping_models(loaded_models):
        yield


@pytest.fixture(scope="session")
def loaded_models():
    return {}
