"""The junction-tree engine: every marginal in two passes, where the treewidth is low.

    ground program ──encoding──▶ network ──ordering, pairing──▶ plan ──model──▶ numbers

`search` is the way in. Nothing up to the plan loads numpy, unless the program has cycles.
docs/tree-engine.md explains the method.
"""
