"""Maximum-likelihood weights from examples, each of which says that some atoms are true or false.

reading -> examples --ground--> parameters, structures, pooling -> expectation
-> objective <-> fitting -> rewriting

`learnt.learn` runs the steps from the grounding to the fitted weights.
"""
