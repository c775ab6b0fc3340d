"""Wording that messages and reports share."""


def counted(number: int, noun: str) -> str:
    """The number and its noun: "1 run", but "2,000 runs"."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
