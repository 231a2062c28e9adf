"""Whether a written number is a fair way to say a true one."""

from flap.tables.check.numbers import Number

WIDEST = 0.5
"""No fair number is further from the truth than this share of itself."""

_SLACK = 1e-9


def is_rounded(number: Number, truth: float) -> bool:
    """Whether the truth, rounded to the digits that are written, is the number. Signs aside."""
    step = number.scale * 10.0**-number.decimals
    said = abs(number.size)
    return abs(abs(truth) - said) <= min(step / 2, WIDEST * said) + _SLACK * said


def is_fair(number: Number, truth: float) -> bool:
    """Allows for rounding, for dropped digits, and for the hedge. Signs aside."""
    said, truth = abs(number.size), abs(truth)
    gap = truth - said
    if number.kind == "fraction":
        low, high = {"over": (0, 0.15), "under": (-0.15, 0)}.get(number.hedge, (-0.05, 0.05))
        return low * said - 0.5 <= gap <= high * said + 0.5
    if is_rounded(number, truth):
        return True
    step = number.scale * 10.0**-number.decimals
    coarse = step * _round_to(number)
    slack = 1 - _SLACK
    if number.hedge == "over" and 0 < gap < min(coarse * slack, 0.25 * said):
        return True
    if number.hedge == "under" and 0 < -gap < min(coarse * slack, 0.12 * said):
        return True
    if number.hedge == "about" and abs(gap) <= min(coarse / 2, 0.06 * said):
        return True
    if said >= 1000 and abs(gap) <= min(coarse / 2, 0.01 * said):
        return True
    return 0 < gap < min(step * slack, (0.05 if number.hedge == "about" else 0.02) * said)


def is_within_bound(number: Number, truth: float) -> bool:
    """ "Over 100" is true of 180, though it is no way to say it."""
    if number.hedge == "over":
        return abs(truth) >= abs(number.size)
    if number.hedge == "under":
        return abs(truth) <= abs(number.size)
    return number.hedge == "about" and abs(abs(truth) - abs(number.size)) <= 0.03 * abs(truth)


def significant_digits(number: Number) -> int:
    return len(f"{abs(number.value):.{number.decimals}f}".replace(".", "").strip("0"))


def _round_to(number: Number) -> int:
    """100 for 5,700: its last zeros may stand for any digits."""
    if number.decimals or not number.value:
        return 1
    digits = str(int(abs(number.value)))
    return int(10 ** (len(digits) - len(digits.rstrip("0"))))
