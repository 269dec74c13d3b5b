"""Probabilities that are known by their logarithms."""

import math


def exp_text(logarithm: float, digits: int) -> str:
    """The number, written rightly also far below the range of floats."""
    if (value := math.exp(logarithm)) > 1e-300:
        return f"{value:.{digits}g}"
    import decimal

    context = decimal.Context(prec=digits, Emin=decimal.MIN_EMIN)
    return f"{context.exp(decimal.Decimal(logarithm)).normalize(context):g}"
