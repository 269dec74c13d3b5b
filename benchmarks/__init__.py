"""Hybrid beside its peers: `./run python -m benchmarks [SUITE...]`."""
