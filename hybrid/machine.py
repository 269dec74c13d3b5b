"""How much memory this process can have."""

import os


def available_memory() -> int:
    """In bytes: the least of the machine's, the container's and what `ulimit -v` leaves."""
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    if addresses := address_limit():
        limits.append(max(addresses - _addresses_in_use(), addresses // 16))
    try:
        with open("/sys/fs/cgroup/memory.max") as container:
            limits.append(int(container.read()))
    except (OSError, ValueError):
        pass  # no container, or one without a cap
    return min(limit for limit in limits if limit > 0)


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
