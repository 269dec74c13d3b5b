"""Query a table of uncertain facts: `./run python examples/uncertain_table.py`."""

import pandas

from hybrid import Program

flights = pandas.DataFrame(
    [
        ("Oslo", "Paris", 0.9),
        ("Oslo", "Zürich", 0.7),
        ("Zürich", "Paris", 0.8),
        ("Paris", "São Paulo", 0.6),
        ("Zürich", "São Paulo", 0.5),
    ],
    columns=["origin", "destination", "has_seats"],
)

program = Program("""
    reachable(A, B) :- flight(A, B).
    reachable(A, B) :- flight(A, Stop), reachable(Stop, B).
""")
program.add_facts("flight", flights, probabilities="has_seats")

# A parameter is a value and never text, so a name needs no quoting.
from_oslo = program.marginals("reachable(Home, _)", params={"Home": "Oslo"})
for answer in sorted(from_oslo.answers):
    print(f"{answer.args[1]:10} {answer.probability:.4f}")

# Compile once, then try other evidence and other probabilities.
trip = "reachable('Oslo','São Paulo')"
compiled = program.compile(trip)
print(f"no seats to Paris: {compiled.marginals({"flight('Oslo','Paris')": False})[trip]:.4f}")
sweep = compiled.batch(probabilities={"flight('Paris','São Paulo')": [0.0, 0.5, 1.0]})
print("as the last leg gets likelier:", sweep[trip].round(4))
