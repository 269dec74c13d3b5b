"""The Python API. `Program` gathers the questions, which have a file for each family."""
