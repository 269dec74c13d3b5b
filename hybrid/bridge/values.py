"""Terms on their way to and from Prolog. prolog/hybrid/syntax/values.pl is the other end."""

from decimal import Decimal
from fractions import Fraction
from typing import Any

from hybrid.errors import InputError
from hybrid.terms import String, Term, Variable


def encode(value: Any) -> Any:
    kind = type(value)
    if kind is str or kind is int or kind is float:
        return value
    match value:
        case Term(name, args):
            return [None, name, *map(encode, args)] if args else name
        case String():
            return [True, str(value)]
        case Variable(number):
            return [False, number]
        case bool():
            return "true" if value else "false"
        case list() | tuple():
            return [encode(element) for element in value]
        case str():
            return str.__str__(value)[:]
        case Fraction():
            return value
        case int():
            return int(value)
        case float() | Decimal():
            return float(value)
    if is_time(value):
        return str(value).replace(" ", "T")
    if hasattr(value, "tolist"):  # numpy's scalars and arrays
        return encode(value.tolist())
    raise InputError(
        f"{value!r} has no Prolog form",
        hint="use text, a number, a list or a hybrid.Term",
    )


def is_time(value: Any) -> bool:
    """A date or a time, of Python, pandas or numpy. It goes in as an atom, in ISO 8601."""
    return hasattr(value, "isoformat") or type(value).__name__ == "datetime64"


def decode(data: Any) -> Any:
    """This is a loop, since a term may be far deeper than Python's recursion."""
    if type(data) is list and list not in map(type, data):
        return _marked(data.copy())
    whole = [data]
    places = [(whole, 0)] if type(data) is list else []
    for holder, index in places:  # parents come before their children
        parts = holder[index] = holder[index].copy()
        places += [(parts, at) for at, part in enumerate(parts) if type(part) is list]
    for holder, index in reversed(places):
        holder[index] = _marked(holder[index])
    return whole[0]


def _marked(parts: list[Any]) -> Any:
    if parts and parts[0] is None:
        return Term(*parts[1:])
    if parts and type(parts[0]) is bool:
        return String(parts[1]) if parts[0] else Variable(parts[1])
    return parts
