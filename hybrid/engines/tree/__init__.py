"""The junction-tree engine: every marginal in two passes, where the treewidth is low.

    ground program ──encoding──▶ network ──ordering──▶ order ──plan──▶ steps ──passes──▶ numbers

`model` puts these behind the engines' protocol. docs/tree-engine.md explains the method.
"""
