"""Numbers as people read and type them."""

import re
from decimal import Decimal
from math import isclose, isfinite

from nnviz.errors import NnvizError

_SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def numeral(value: float, digits: int = 3) -> str:
    """`digits` decimals, or more so that a small number keeps that many figures. Only zero reads as 0.

    A number that is shown exactly drops its trailing zeros, so those that remain mean "rounded".

    >>> [numeral(v) for v in (0.7, -1.48041, 0.0304, 0.000012345, 250.0, -0.0)]
    ['0.7', '−1.480', '0.0304', '1.23×10⁻⁵', '250', '0']
    >>> [numeral(v) for v in (1e308 * 10, -1e308 * 10, float("nan"))]
    ['∞', '−∞', 'NaN']
    """
    if value == 0:
        return "0"
    if not isfinite(value):
        return "∞" if value > 0 else "−∞" if value < 0 else "NaN"
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    exponent = int(power)
    if -4 <= exponent < 5:
        text, scale = f"{value:.{max(0, digits - exponent - (exponent < 0))}f}", ""
        shown = float(text)
    else:
        text, scale = mantissa, "×10" + str(exponent).translate(_SUPERSCRIPT)
        shown = float(f"{mantissa}e{exponent}")
    if "." in text and isclose(shown, value, rel_tol=1e-14):
        text = text.rstrip("0").rstrip(".")
    return text.replace("-", "−") + scale


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count of any size with its noun.

    >>> counted(1, "path"), counted(2048, "pass", "passes"), counted(2**2000, "path")
    ('1 path', '2,048 passes', '1.15×10⁶⁰² paths')
    """
    if count < 10**12:
        number = f"{count:,}"
    else:
        mantissa, _, exponent = f"{Decimal(count):.2e}".partition("e+")
        number = f"{mantissa}×10{exponent.translate(_SUPERSCRIPT)}"
    return f"{number} {noun if count == 1 else plural or noun + 's'}"


def parse_numbers(text: str) -> tuple[float, ...]:
    """Finite numbers separated by commas or spaces.

    >>> parse_numbers("1, −2.5 3e-2")
    (1.0, -2.5, 0.03)
    """
    return tuple(parse_number(word) for word in text.strip("[]() ").replace(",", " ").split())


def parse_number(text: str) -> float:
    """One finite number, with either kind of minus sign."""
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        raise NnvizError(f"{text!r} is not a number") from None
    if not isfinite(value):
        raise NnvizError(f"{text!r} is not a finite number")
    return value


def whole_number(words: str) -> int:
    """Commas may mark thousands, and nothing else.

    >>> whole_number("12,000"), whole_number("2e6")
    (12000, 2000000)
    """
    number = parse_number(re.sub(r"(?<=\d),(?=\d{3}\b)", "", words))
    if number != int(number):
        raise NnvizError(f"{words!r} is not a whole number")
    return int(number)
