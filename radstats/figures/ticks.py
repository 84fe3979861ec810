"""Numbers as the marks of a scale."""

from decimal import Decimal

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def superscript(power: int) -> str:
    return str(power).translate(_SUPERSCRIPTS)


def tick_text(value: float) -> str:
    """In full, or with a power of ten if it is very large or very small.

    Examples
    --------
    >>> tick_text(-0.30000000000000004), tick_text(20000), tick_text(1e11), tick_text(2.5e-12)
    ('−0.3', '20000', '10¹¹', '2.5 × 10⁻¹²')
    """
    number = Decimal(f"{value + 0.0:.10g}").normalize()
    power, text = number.adjusted(), f"{number:f}"
    # A number with many figures is no shorter as a power.
    if power < -4 or (power > 5 and len(number.as_tuple().digits) < 5):
        text = f"{number.scaleb(-power):f} × 10{superscript(power)}"
        if abs(number.scaleb(-power)) == 1:
            text = text.replace("1 × ", "")
    return text.replace("-", "−")
