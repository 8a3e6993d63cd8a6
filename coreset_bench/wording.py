"""How the commands and the report write counts, numbers and users' text."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal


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
    """One number only if the ends meet. Otherwise they are rounded apart, so both stay true."""
    if low is None:
        return "" if high is None else f"≤ {number_text(ceiling(high, digits), digits)}"
    if high is None:
        return f"≥ {number_text(_rounded(low, digits, ROUND_FLOOR), digits)}"
    if math.isclose(low, high, rel_tol=1e-9):
        return number_text(high, digits)
    first = number_text(_rounded(low, digits, ROUND_FLOOR), digits)
    last = number_text(ceiling(high, digits), digits)
    return f"[{first}{';' if ',' in first + last else ','} {last}]"


def ceiling(value: float, digits: int) -> float:
    return _rounded(value, digits, ROUND_CEILING)


def _rounded(value: float, digits: int, way: str) -> float:
    """To the last digit that `number_text` shows. A float's own noise is not rounded away from."""
    if not (value and math.isfinite(value)):
        return value
    exact = Decimal(f"{value:.13g}")
    last = exact.adjusted() - digits + 1
    last = 0 if not digits or (last > 0 and abs(value) < 1e9) else last
    return float(exact.quantize(Decimal(1).scaleb(last), way))


def percent_text(share: float) -> str:
    """Rounded up, since it is a promise."""
    if share > 1e6:
        return f"{100 * share * 1.01:.3g}%"
    places = max(0, 1 - math.floor(math.log10(100 * share)))
    return f"{math.ceil(round(share * 10 ** (places + 2), 9)) / 10**places:,.{places}f}%"


def floor_text(bound: float) -> str:
    """Rounded down, since it is a promise."""
    return number_text(_rounded(bound, 6, ROUND_FLOOR), 6, padded=False)
