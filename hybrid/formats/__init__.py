"""File formats other than the model language."""
