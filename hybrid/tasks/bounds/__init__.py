"""Guaranteed bounds that tighten with time.

`relaxation` makes a smaller program in which only some choices count, and the others go against
the query or for it. Its exact probability is a bound. `rankings` says which choices to take first,
`ladders` takes ever more of them, and `search` shares out the time.
"""
