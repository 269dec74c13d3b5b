"""The tables that do not come from a variable's rules."""

from hybrid.engines.tree.network import Template


def prior(size: int) -> Template:
    """The table of a choice that is a variable of its own."""
    return Template((size, 1), range(size), [0] * size, range(size))


def allowing(size: int, *masks: int) -> Template:
    """The table that says that a test holds. With several masks, a first variable picks one."""
    return Template.constant([mask >> value & 1 for mask in masks for value in range(size)])


def any_level() -> Template:
    return Template.constant([True] * 3, level_cells=3)


def truth_of_level() -> Template:
    """Over a Boolean and a level: value 0, which means true, goes with the levels below ∞."""
    return Template.constant([True, True, False, False, False, True], level_cells=3)


def level_rule(size: int, mask: int, atoms: int, head: int) -> Template:
    """Where a guard holds, the level at position `head` is at most the greatest of the others."""
    from hybrid.engines.tree.levels import orders

    obeyed = [
        places[head] <= max(places[:head] + places[head + 1 :], default=0)
        for places in orders(atoms).places.T.tolist()
    ]
    allowed = [cell or not mask >> value & 1 for value in range(size) for cell in obeyed]
    return Template.constant(allowed, len(obeyed))
