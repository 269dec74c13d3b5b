"""The ground program, and what can be done to it without an engine."""
