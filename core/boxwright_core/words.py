"""Wording that messages share."""


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith("x") else "s"
    return f"{count:,} {noun}{ending}"


def unchecked_warning(count: int) -> str:
    return f"the labels include {counted(count, 'prediction')} that nobody has checked"
