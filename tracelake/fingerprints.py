"""Short hashes that stand for content."""

from pathlib import Path

import msgspec
import xxhash


def fingerprint(*parts: object) -> str:
    """Of anything that JSON can hold. The order of a mapping's keys does not count."""
    return xxhash.xxh3_128_hexdigest(msgspec.json.encode(parts, order="deterministic"))[:24]


def checksum(path: Path) -> str:
    digest = xxhash.xxh3_64()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 18):
            digest.update(block)
    return digest.hexdigest()
