"""How much memory this process can have."""

import os
from contextlib import suppress

CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
"""Of cgroups, in versions 2 and 1."""


def available_memory() -> int:
    """In bytes: the least of the machine's, the container's and what `ulimit -v` leaves."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    if addresses := address_limit():
        limits.append(max(addresses - _addresses_in_use(), addresses // 16))
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError), open(path) as limit:  # no container, or no cap
            limits.append(int(limit.read()))
    return min(size for size in limits if size > 0)


def address_limit() -> int | None:
    """The bytes of `ulimit -v`, if it is set."""
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return limit if limit > 0 else None


def _addresses_in_use() -> int:
    """Stacks and allocators reserve far more than they touch, and it counts against `ulimit -v`."""
    try:
        with open("/proc/self/statm") as sizes:
            return int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        return 0
