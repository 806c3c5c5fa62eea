"""Wording that messages share."""

from datetime import timedelta


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith("x") else "s"
    return f"{count:,} {noun}{ending}"


def unchecked_warning(count: int) -> str:
    return f"the labels include {counted(count, 'prediction')} that nobody has checked"


def pace(rate: float, seconds_left: float) -> str:
    left = timedelta(seconds=round(seconds_left))
    return f"{rate:.1f} scans a second, {left} left" if rate else "Detecting"
