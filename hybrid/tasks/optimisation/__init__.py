"""The best world (`worlds`), values of the queries (`assignments`) and decisions (`decisions`).

docs/optimisation.md explains the methods. The search that they share is `hybrid.engines.optimum`.
"""
