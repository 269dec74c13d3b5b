"""Random worlds, and estimates from them.

`stream` gives the batches of a question, and `estimates` counts them. They come from `sampler`,
which draws many worlds at once over a ground program, or from `lazy`, which has Prolog draw one
world at a time.
"""
