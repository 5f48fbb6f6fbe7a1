import pytest

from streamlearn.store.memory import _group_limits

V1, V2 = "memory.limit_in_bytes", "memory.max"


@pytest.mark.parametrize(
    ("groups", "files", "expected"),
    [
        ("0::/a/b", {f"a/b/{V2}": "max", f"a/{V2}": "500"}, [500]),
        ("4:memory:/a/b\n3:cpu:/c\n0::/", {f"memory/a/b/{V1}": 700, f"memory/c/{V1}": 1}, [700]),
        ("4:memory:/docker/abc", {f"memory/{V1}": 300}, [300]),
        ("2:cpu,memory:/a", {f"cpu,memory/a/{V1}": 200}, [200]),
        ("", {}, []),
    ],
)
def test_the_limits_of_control_groups(tmp_path, groups, files, expected):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in {"proc/self/cgroup": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n" if text else "")
    assert _group_limits(tmp_path) == expected
