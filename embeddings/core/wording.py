"""Numbers as people say them, for messages and pages alike."""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def shortened(name: str) -> str:
    """Long names often differ only at their ends, and paths nearly always do."""
    if len(name) <= 60:
        return name
    return f"…{name[-59:]}" if "/" in name else f"{name[:30]}…{name[-29:]}"


def listed(names: list[str], most: int = 10) -> str:
    quoted = [f"“{shortened(name)}”" for name in names[:most]]
    if len(names) > most:
        quoted.append("others")
    return joined(quoted)


def joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def size(byte_count: float) -> str:
    if byte_count < 2**20:
        return f"{max(byte_count > 0, round(byte_count / 2**10)):d} KB"
    if byte_count < 2**30:
        return f"{byte_count / 2**20:.0f} MB"
    return f"{byte_count / 2**30:.1f} GB".replace(".0 ", " ")


def duration(seconds: float) -> str:
    if seconds < 90:
        return counted(max(1, round(seconds)), "second")
    if seconds < 5400:
        return counted(round(seconds / 60), "minute")
    return f"{seconds / 3600:.1f} hours"
