"""Random worlds, and estimates from them.

`stream` gives the batches of a question. It takes them from `sampler`, which draws many worlds at
once over a ground program, or from `memory`, which has the meta-interpreter draw each new world.
"""
