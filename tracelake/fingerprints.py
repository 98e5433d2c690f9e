"""Short hashes that stand for content."""

import sys
from pathlib import Path

import msgspec
import xxhash


def fingerprint(*parts: object) -> str:
    """Of anything that JSON can hold. The order of a mapping's keys does not count."""
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode(parts, order="deterministic"))[:24]


def checksum(path: Path, size: int = sys.maxsize) -> str:
    """Of the file, or of its first `size` bytes."""
    digest = xxhash.xxh3_64()
    with path.open("rb", buffering=0) as file:
        while block := file.read(min(size, 1 << 18)):
            size -= len(block)
            digest.update(block)
    return digest.hexdigest()
