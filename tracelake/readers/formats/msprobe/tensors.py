"""The elements of dumped tensors. No pickle is ever loaded."""

import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import xxhash
from numpy.typing import NDArray

from tracelake.errors import InputError
from tracelake.readers.conversion import Conversion

TENSOR_LIMIT_ELEMENTS = 1 << 26
RANK_LIMIT_ELEMENTS = 1 << 30
CHUNK_ELEMENTS = 1 << 14
_RAW_TYPES = {"bfloat16": "<u2", "bool": "?", "uint8": "u1"}
_RAW_TYPES |= {f"{kind}{8 * size}": f"<{kind[0]}{size}" for kind in ("float", "int") for size in (2, 4, 8)} | {
    "int8": "i1"
}
# Statistics of 16-bit tensors are themselves rounded to 16 bits.
_STATISTICS_TOLERANCE = 0.02


class TensorFiles:
    """Moves one rank's tensor files into `probe_values`, each distinct content once."""

    def __init__(self, conversion: Conversion) -> None:
        self._conversion = conversion
        self._files = set(conversion.files.names)
        self._has_tensors = any("dump_tensor_data/" in name for name in self._files)
        self._kept: set[str] = set()
        self._room = RANK_LIMIT_ELEMENTS

    def keep(self, folder: str, tensor: Mapping[str, Any], file_name: str) -> str | None:
        """The key of the elements of a row of `probe_tensors`, or None with the reason among the problems."""
        stem = f"{folder}/dump_tensor_data/{file_name.rpartition('.')[0]}".removeprefix("./")
        name = next((stem + suffix for suffix in (".npy", ".pt") if stem + suffix in self._files), None)
        if name is None and self._has_tensors:
            self._conversion.problems.count("error", "probe_tensors_unread", 1, "their files are missing")
        elif name is None or tensor["shape"] is None:
            # dump.json is often copied without the tensors, which are large.
            self._conversion.problems.count("warning", "probe_tensors_unread", 1, "their files are missing")
        elif math.prod(tensor["shape"]) > min(TENSOR_LIMIT_ELEMENTS, self._room):
            self._conversion.problems.count("warning", "probe_tensors_unread", 1, "they are past the limit of size")
        else:
            try:
                return self._write(_elements(self._conversion.files.path(name), name, tensor))
            except _UnsupportedError as error:
                self._conversion.problems.count("warning", "probe_tensors_unread", 1, str(error))
            except InputError as error:
                self._conversion.problems.add("error", "unreadable", name, cause=str(error))
        return None

    def _write(self, elements: NDArray[np.float64]) -> str | None:
        key = xxhash.xxh3_128_hexdigest(elements.data)
        if elements.size and key not in self._kept:
            self._kept.add(key)
            self._room -= elements.size
            chunks = pl.DataFrame({"elements": elements}).group_by(
                chunk=pl.int_range(pl.len()) // CHUNK_ELEMENTS, maintain_order=True
            )
            self._conversion.tables.write("probe_values", chunks.agg("elements").with_columns(values_key=pl.lit(key)))
        return key if elements.size else None


class _UnsupportedError(Exception):
    """A sound file that cannot be read safely. The text completes "tensors were not read, as ..."."""


def _elements(path: Path, name: str, tensor: Mapping[str, Any]) -> NDArray[np.float64]:
    stored = _npy(path) if name.endswith(".npy") else _pt(path, tensor)
    if stored.size != math.prod(tensor["shape"]):
        raise InputError(f"it holds {stored.size:,} elements, but dump.json gives the shape {tensor['shape']}")
    if stored.dtype.kind not in "fiub":
        raise _UnsupportedError("their elements are not real numbers")
    with np.errstate(all="ignore"):
        elements = np.array(stored, np.float64, order="C").reshape(-1)
    if elements.size and not name.endswith(".npy"):
        _check_statistics(elements, tensor)
    return elements


def _npy(path: Path) -> NDArray[Any]:
    try:
        # Mapped, so that a header which promises terabytes costs nothing.
        return np.lib.format.open_memmap(path, mode="r")
    except Exception as error:
        raise InputError(f"it is not a whole .npy file of plain numbers: {str(error)[:200]}") from error


def _pt(path: Path, tensor: Mapping[str, Any]) -> NDArray[Any]:
    """A `.pt` file is a ZIP of a pickle and the raw storage. dump.json says all that is needed of the pickle."""
    if (raw_type := _RAW_TYPES.get(tensor["dtype"])) is None:
        raise _UnsupportedError("their element type is not known")
    expected = math.prod(tensor["shape"]) * np.dtype(raw_type).itemsize
    try:
        with zipfile.ZipFile(path) as archive:
            storages = [entry for entry in archive.infolist() if entry.filename.split("/")[-2:-1] == ["data"]]
            if len(storages) != 1 or storages[0].file_size != expected:
                raise _UnsupportedError("only their pickle says how they are laid out, and no pickle is loaded")
            stored = np.frombuffer(archive.read(storages[0]), raw_type)
    except (zipfile.BadZipFile, RuntimeError, EOFError) as error:
        raise InputError("it is not a whole ZIP as torch.save writes it, and no pickle is loaded") from error
    return (stored.astype("<u4") << 16).view("<f4") if tensor["dtype"] == "bfloat16" else stored


def _check_statistics(elements: NDArray[np.float64], tensor: Mapping[str, Any]) -> None:
    for found, recorded in ((elements.max(), tensor["max"]), (elements.min(), tensor["min"])):
        is_known = recorded is not None and math.isfinite(recorded)
        if is_known and not math.isclose(found, recorded, rel_tol=_STATISTICS_TOLERANCE, abs_tol=1e-30):
            raise InputError("its raw bytes do not give the Max and Min in dump.json")
