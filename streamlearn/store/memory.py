"""How much memory this process has, and how much of that a learner may fill."""

import os
import resource
import sys
from contextlib import suppress
from pathlib import Path

from streamlearn.settings import MiB, Settings

_M_ARENA_MAX = -8
_STATM = Path("/proc/self/statm")
_LEAST_LEFT = 24 * MiB  # under any limit, so that modules can load and small jobs be done
_OVERHEAD = 100 * MiB  # the interpreter, queues and buffers
# The rest is not all the learner's: a growing table is briefly there twice, a snapshot copies the
# rules, and a restart has the checkpoint mapped beside what it loads.
_LEARNER_SHARE = 0.45


def memory_limit(settings: Settings) -> int:
    """`max_memory`, or less if the machine, the control group or `ulimit` allows less."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), settings.max_memory]
    limits += [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    return min(limit for limit in limits + _group_limits() if limit > 0)


def limit_reached(limit: int) -> str:
    """Why a new item is refused, or a command fails."""
    return f"the memory limit of {limit // MiB} MiB is reached (see --max-memory)"


def learner_room(limit: int) -> int:
    """What a learner may hold and owe in a process that has to stay within `limit`."""
    return int(max(limit - _OVERHEAD, limit / 4) * _LEARNER_SHARE)


def stay_within(limit: int) -> None:
    """From now on raise MemoryError rather than pass the limit, where the system can (Linux).

    The system counts all memory that is reserved, so what is reserved and unused by now is added.
    """
    with suppress(OSError, ValueError):
        reserved = int(_STATM.read_text().split()[5]) * resource.getpagesize()
        most = reserved + max(limit - resident_memory(), _LEAST_LEFT)
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft < 0 or most < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (most, hard))


def spare_address_space() -> None:
    """Under `ulimit -v`, keep glibc from reserving 64 MiB of the limit for each thread."""
    if resource.getrlimit(resource.RLIMIT_AS)[0] > 0 and sys.platform == "linux":
        import ctypes

        if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
            set_option(_M_ARENA_MAX, 1)


def nearly_full(limit: int) -> bool:
    """For a learner that does not count its bytes. The rest is for the work that it still owes."""
    return resident_memory() > 0.8 * limit


def resident_memory() -> int:
    try:
        return int(_STATM.read_text().split()[1]) * resource.getpagesize()
    except OSError:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return peak if sys.platform == "darwin" else peak * 1024


def _group_limits(root: Path = Path("/")) -> list[int]:
    """Of our control group and those above it, in either version of cgroups.

    A container may have its own group mounted as the top, whatever path it is told.
    """
    limits = []
    with suppress(OSError):
        for row in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, group = row.split(":", 2)
            if controllers and "memory" not in controllers.split(","):
                continue
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            for folder in (Path(group), *Path(group).parents):
                with suppress(OSError, ValueError):  # it has no such file, or "max"
                    file = root / f"sys/fs/cgroup/{controllers}/{folder}/{name}"
                    limits.append(int(file.read_text()))
    return limits
