"""How the commands and the report write counts, numbers and users' text."""

import math
from decimal import ROUND_FLOOR, Decimal


def count_text(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """One line, with control characters spelt out: a name cannot steer a terminal or break XML."""
    return "".join(
        each if each.isprintable() else " " if each.isspace() else repr(each)[1:-1] for each in text
    )


def number_text(value: float, digits: int = 4, padded: bool = True) -> str:
    """To so many significant digits, or as a whole number where that shows more."""
    size = abs(value)
    if size == math.inf:
        return "∞" if value > 0 else "−∞"
    whole = size == 0 or digits == 0 or 10 ** (digits - 1) - 0.5 <= size < 1e9
    form = ",.0f" if whole else f"#.{digits}g" if padded else f",.{digits}g"
    return ("−" if value < 0 else "") + format(size, form)


def span_text(low: float | None, high: float | None, digits: int = 4) -> str:
    if low is None:
        return "" if high is None else f"≤ {number_text(high, digits)}"
    if high is None:
        return f"≥ {number_text(low, digits)}"
    first, last = number_text(low, digits), number_text(high, digits)
    between = ";" if "," in first + last else ","
    return first if first == last else f"[{first}{between} {last}]"


def percent_text(share: float) -> str:
    """Rounded up, since it is a promise."""
    if share > 1e6:
        return f"{100 * share * 1.01:.3g}%"
    places = max(0, 1 - math.floor(math.log10(100 * share)))
    return f"{math.ceil(round(share * 10 ** (places + 2), 9)) / 10**places:,.{places}f}%"


def floor_text(bound: float) -> str:
    """Rounded down, since it is a promise."""
    exact = Decimal(repr(bound))
    last = 0 if 1e5 <= bound < 1e9 else exact.adjusted() - 5
    return number_text(float(exact.quantize(Decimal(1).scaleb(last), ROUND_FLOOR)), 6, padded=False)
