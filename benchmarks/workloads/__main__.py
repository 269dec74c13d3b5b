import sys

from benchmarks import workloads

if len(sys.argv) < 3 or sys.argv[1] not in workloads.FAMILIES:
    families = (
        f"  {name:10} {str(family.__doc__).splitlines()[0]}"
        for name, family in workloads.FAMILIES.items()
    )
    sys.exit("\n".join([workloads.__doc__, *families]))
print(workloads.workload(sys.argv[1], int(sys.argv[2]), int([*sys.argv, "1"][3])), end="")
