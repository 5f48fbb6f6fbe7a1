import os
from pathlib import Path

import pytest

DATA = os.environ.get("CORPORA")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, traces and tasks. Tests that need it are skipped without one."""
    if not DATA:
        pytest.skip("CORPORA is not set")
    return Path(DATA).resolve()
