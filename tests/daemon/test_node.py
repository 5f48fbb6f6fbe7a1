import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

MODULES = Path(sys.prefix, "node_modules")


@pytest.mark.skipif(
    not (MODULES / "@msgpack/msgpack").exists(),
    reason="npm install --prefix .venv @msgpack/msgpack",
)
def test_a_javascript_client(serve, state):
    port = serve("--listen", "127.0.0.1:0").info["listen"][1].rpartition(":")[2]
    command = ["node", Path(__file__).with_name("client.cjs"), port, (state / "token").read_text()]
    env = os.environ | {"NODE_PATH": str(MODULES)}
    got = json.loads(subprocess.check_output(command, env=env, timeout=60))
    assert got["hello"]["protocol"] == 1 and got["status"]["sentences"] == 3
    assert got["learned"]["verdicts"] == ["failed", "failed", "accepted"]
    assert got["resent"]["verdicts"] == ["resent"]
    assert got["checked"]["verdicts"] == ["accepted", "rejected"]
    assert got["version"] == 2 and set(got["tokens"]) == {"a", "ç", "😀"}
    assert [event["sentence"] for event in got["events"]] == ["ç", "a ç 😀"]
    assert got["error"]["code"] == "invalid"
