"""The engine that compiles to binary decision diagrams. docs/bdd-engine.md gives the method."""
