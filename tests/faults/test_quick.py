import pytest

from tests.faults import SCENARIOS
from tests.faults.trial import Trial


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name, tmp_path):
    assert SCENARIOS[name](Trial(tmp_path))
