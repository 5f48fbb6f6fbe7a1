import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.harness import Served

DATA = os.environ.get("CORPORA")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every tool, so there only the lack of corpora may skip a test."""
    report = yield
    if report.skipped and os.environ.get("CI") and "CORPORA" not in str(report.longrepr):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora, traces and tasks. Tests that need it are skipped without one."""
    if not DATA:
        pytest.skip("CORPORA is not set")
    return Path(DATA).resolve()


@pytest.fixture
def state(tmp_path):
    """A place for a state, with nothing there yet."""
    return tmp_path / "state"


@pytest.fixture
def serve(state):
    """Starts daemons on `state`, and kills those that are left."""
    with ExitStack() as stack:
        yield lambda *arguments, **more: stack.enter_context(Served(state, *arguments, **more))
