"""What a question needs of the ground program, as clauses or as a Bayesian network."""

from hybrid.ground.bayes import Network
from hybrid.ground.grounding import Grounding
from hybrid.ground.listing import Listing, listing
from hybrid.ground.tabulate import network
from hybrid.job import stage
from hybrid.tasks.compiling import naming_cycles, observations


def relevant_clauses(grounding: Grounding, break_cycles: bool, keep_names: bool = False) -> Listing:
    """The grounding must have names."""
    with stage("listing") as sizes, naming_cycles(grounding):
        found = listing(grounding, break_cycles=break_cycles, keep_names=keep_names)
        sizes.append(f"{len(found.clauses):,} clauses")
    return found


def as_network(grounding: Grounding, keep_names: bool = False) -> Network:
    observations(grounding, grounding.evidence)  # a node cannot be seen in both its states
    found = relevant_clauses(grounding, break_cycles=True, keep_names=keep_names)
    with stage("network") as sizes:
        built = network(found)
        sizes.append(f"{len(built.nodes):,} nodes")
    return built
