"""From an acyclic ground program to tables of logs, by way of the junction tree's network."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hybrid.engines.optimum.elimination import Table
from hybrid.engines.protocol import Evidence, Floats, Problem
from hybrid.engines.tree.encoding import encode
from hybrid.engines.tree.network import Factor, Network
from hybrid.ground.program import Atom, GroundProgram
from hybrid.job import checkpoint


class Reading(NamedTuple):
    """Where to find an atom's truth value in a solution."""

    variable: int
    holds: list[bool]
    """By the variable's value."""


def query_tables(
    program: GroundProgram, queries: Sequence[Atom], evidence: Evidence
) -> tuple[list[Table], dict[Atom, Reading]]:
    """Tables for log P(queries, evidence), with variables that tell the queries and no more."""
    network = encode(Problem(program, tuple(queries), tuple(evidence)), evidence)
    tables = [_table(network, f.scope, _summed(program, f)) for f in network.factors]
    by_variable = defaultdict(list)
    for atom in queries:
        by_variable[network.tests[atom][0]].append(atom)
    readings = {}
    for told, (variable, atoms) in enumerate(by_variable.items(), len(network.sizes)):
        masks = [network.tests[atom][1] for atom in atoms]
        size = network.sizes[variable]
        patterns = [tuple([bool(mask >> value & 1) for mask in masks]) for value in range(size)]
        kinds = {pattern: kind for kind, pattern in enumerate(dict.fromkeys(patterns))}
        if len(kinds) == size > 1:
            told = variable
        else:
            agree = np.equal.outer([kinds[each] for each in patterns], range(len(kinds)))
            tables.append(Table((told,), np.zeros(len(kinds))))
            if size > 1:
                tables.append(Table((variable, told), _logs(agree.astype(float))))
        for place, atom in enumerate(atoms):
            readings[atom] = Reading(told, [pattern[place] for pattern in kinds])
    return tables, readings


def world_tables(program: GroundProgram, evidence: Evidence) -> list[Table]:
    """Tables that rule out the worlds in which the evidence fails, and weigh the others.

    The variable of choice `c` is `c`, and has its picks as values. The world fixes all the others,
    whose numbers are negative.
    """
    network = encode(Problem(program, (), tuple(evidence)), evidence)
    tables = [Table((choice,), _logs(np.array(p))) for choice, p in enumerate(program.choices)]
    for factor in network.factors:
        checkpoint()
        template = factor.template
        allowed = np.zeros(template.shape[0])
        allowed[template.arrays[0]] = 1
        scope, values = _table(network, factor.scope, allowed)
        scope = tuple(~variable for variable in scope)
        tables.append(Table(scope, values))
        for choice, agrees in _agreements(program, factor):
            tables.append(Table((*scope, choice), _logs(agrees).reshape(*values.shape, -1)))
    return tables


def _agreements(program: GroundProgram, factor: Factor) -> Iterator[tuple[int, Floats]]:
    """For each choice that is summed into a factor: which of its picks go with each cell."""
    template = factor.template
    all_cells, owners, ranks = template.arrays
    for owner, choice in enumerate(factor.choices):
        own = owners == owner
        cells = all_cells[own]
        agrees = np.ones((template.shape[0], len(program.choices[choice])))
        agrees[cells] = 0
        agrees[cells, np.flatnonzero(program.choices[choice])[ranks[own]]] = 1
        yield choice, agrees


def _summed(program: GroundProgram, factor: Factor) -> Floats:
    checkpoint()
    return np.array(factor.table(program, program.weights))


def _table(network: Network, scope: Sequence[int], cells: Floats) -> Table:
    """Variables with a single value are left out: they would tie unrelated tables together."""
    kept = tuple(variable for variable in scope if network.sizes[variable] > 1)
    return Table(kept, _logs(cells).reshape([network.sizes[variable] for variable in kept]))


def _logs(values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(values)
