"""Numbers as the marks of a scale."""

from collections.abc import Sequence
from decimal import Decimal

# The width of a letter on a nomogram, in its points.
LETTER_POINTS = 1.2

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
# The powers of ten of the numbers that are written in full.
_IN_FULL = range(-4, 7)


def superscript(power: int) -> str:
    return str(power).translate(_SUPERSCRIPTS)


def tick_text(value: float) -> str:
    """In full, or with a power of ten if it is very large or very small.

    Examples
    --------
    >>> tick_text(-0.30000000000000004), tick_text(20000), tick_text(1e11), tick_text(2.5e-12)
    ('−0.3', '20000', '10¹¹', '2.5 × 10⁻¹²')
    """
    number = _decimal(value)
    return _in_full(number) if number.adjusted() in _IN_FULL else _as_power(number)


def tick_texts(values: Sequence[float]) -> tuple[list[str], str]:
    """The marks of one scale, all written alike, and any power of ten that is their unit.

    Examples
    --------
    >>> tick_texts([0, 5e6, 1e7])
    (['0', '0.5', '1'], '10⁷')
    >>> tick_texts([10000000.5, 10000001])
    (['10000000.5', '10000001'], '')
    >>> tick_texts([1e3, 5e4, 1e7])
    (['10³', '5 × 10⁴', '10⁷'], '')
    """
    numbers = [_decimal(value) for value in values]
    powers = [number.adjusted() for number in numbers if number]
    if all(power in _IN_FULL for power in powers):
        return list(map(_in_full, numbers)), ""
    if max(powers) - min(powers) > 2:
        return list(map(_as_power, numbers)), ""
    unit = max(powers)
    full, short = ([_in_full(number.scaleb(-k)) for number in numbers] for k in (0, unit))
    if max(map(len, full)) <= max(map(len, short)):
        return full, ""
    return short, f"10{superscript(unit)}"


def _decimal(value: float) -> Decimal:
    return Decimal(f"{value + 0.0:.12g}").normalize()


def _in_full(number: Decimal) -> str:
    return f"{number.normalize():f}".replace("-", "−")


def _as_power(number: Decimal) -> str:
    power = number.adjusted()
    if not power:
        return _in_full(number)
    mantissa, ten = _in_full(number.scaleb(-power)), f"10{superscript(power)}"
    return mantissa[:-1] + ten if mantissa in ("1", "−1") else f"{mantissa} × {ten}"
