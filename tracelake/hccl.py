"""How the vendor's communication library names things."""

_MASK = 2**32 - 1


def group_key(communicator: str) -> str:
    """The hash by which summaries name a group. It can exceed 63 bits, so it is kept as text."""
    high = low = 0
    for character in communicator:
        high = (29 * high + ord(character)) & _MASK
        low = (131 * low + ord(character)) & _MASK
    return str(high << 32 | low)
