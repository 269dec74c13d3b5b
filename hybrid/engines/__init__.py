"""Engines compile a ground program into something that answers questions about it."""
