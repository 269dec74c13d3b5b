"""Finds the best values for some variables, where all the others are summed out.

    network ──factors──▶ tables ──ordering──▶ TableSpace ───┐
                                                            ├──search──▶ picks
    diagram ──stages───▶ stages ────────────▶ DiagramSpace ─┘

docs/optimisation.md explains the method.
"""
