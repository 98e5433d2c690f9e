"""The host's records: calls, and what each task sent to the device was."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from tracelake.readers.formats.raw.streams import HOST_MAGIC, Layout, Streams

_HEAD: Layout = {"level": (2, "u2"), "type": (4, "u4"), "thread": (8, "u4"), "ticks": (16, "i8")}
_NODE_LEVEL = 10000
_LEVELS = {20000: "acl", 15000: "model", _NODE_LEVEL: "node", 5500: "communication", 5000: "runtime"}
_CORES = {0: "AI_CORE", 1: "AI_CPU", 2: "AI_VECTOR_CORE", 4: "MIX_AIC", 5: "MIX_AIV", 9: "COMMUNICATION"}
_DATA_TYPES = {0: "FLOAT", 1: "FLOAT16", 2: "INT8", 3: "INT32", 4: "UINT8", 6: "INT16", 7: "UINT16", 8: "UINT32"}
_DATA_TYPES |= {9: "INT64", 10: "UINT64", 11: "DOUBLE", 12: "BOOL", 27: "DT_BF16"}
_FORMATS = {0: "NCHW", 1: "NHWC", 2: "ND", 3: "NC1HWC0", 4: "FRACTAL_Z", 29: "FRACTAL_NZ", 30: "NCDHW"}
_TENSORS, _DIMENSIONS = 5, 8


@dataclass
class Host:
    streams: Streams

    @cached_property
    def calls(self) -> pl.DataFrame:
        """With level, name, thread, ticks, end_ticks, connection_id, and for a launch its operator."""
        calls = self._records(r"api_event\.data", 40, {"end_ticks": (24, "i8"), "item": (32, "i8")})
        # An end of all ones marks an instant.
        calls = calls.filter(pl.col("end_ticks") != -1).with_row_index("connection_id")
        return calls.select(
            "thread",
            "ticks",
            "end_ticks",
            pl.col("connection_id").cast(pl.Int64),
            name=pl.coalesce(self._type_name(pl.col("type")), self._text("type"), pl.col("type").cast(pl.String)),
            level=pl.col("level").replace_strict(_LEVELS, default=None),
            operator=pl.when(pl.col("level") == _NODE_LEVEL).then(self._text("item")),
        )

    @cached_property
    def has_wide_streams(self) -> bool:
        """Which of two ways the device packs its stream and task ids."""
        return bool(self._records(r"compact\.expand_stream_spec", 64, {"wide": (24, "u1")})["wide"].sum())

    def tasks(self, device: int | None) -> pl.DataFrame:
        """A row for each task sent: stream, task_id, ticks, kind, kernel, and all that its launch says of it."""
        fields = {"device": (24, "u2"), "stream": (26, "u2"), "task_id": (28, "u2"), "kind": (32, "i8")}
        tasks = self._records(r"compact\.task_track", 64, {**fields, "kernel": (40, "i8")})
        own = tasks.filter(pl.col("device") & 0xFFF == device)
        # A container numbers its devices anew, so with one device the number does not count.
        tasks = tasks if own.is_empty() and tasks["device"].n_unique() == 1 else own
        tasks = tasks.with_columns(kind=self._type_name(pl.col("kind")), kernel=self._text("kernel"))
        launched = self._in_launch(tasks.select("thread", "ticks", "stream", "task_id", "kind", "kernel"))
        launched = launched.with_row_index("order")
        for facts in (self._nodes(), self._tensors()):
            launched = launched.join(facts, on="connection_id", how="left")
        return launched

    def _in_launch(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Adds the connection_id and operator of the launch during which each record was made."""
        launches = self.calls.filter(level="node", name="launch").drop("level", "name").sort("ticks")
        found = rows.sort("ticks", maintain_order=True).join_asof(
            launches, on="ticks", by="thread", check_sortedness=False
        )
        is_inside = pl.col("ticks") <= pl.col("end_ticks")
        return found.with_columns(pl.when(is_inside).then(pl.col("connection_id", "operator"))).drop("end_ticks")

    def _nodes(self) -> pl.DataFrame:
        fields = {
            "core": (32, "u4"),
            "op_type": (36, "i8"),
            "blocks": (44, "u2"),
            "ratio": (46, "u2"),
            "flags": (48, "u4"),
        }
        # What is written once, when a graph is loaded, never ages.
        nodes = pl.concat(
            self._records(r"compact\.node_basic_info", 64, fields, prefix).with_columns(is_static=prefix == "unaging")
            for prefix in ("aging", "unaging")
        )
        nodes = self._in_launch(nodes)
        return nodes.unique("connection_id", keep="first").select(
            "connection_id",
            "blocks",
            core=pl.col("core").replace_strict(_CORES, default=None),
            op_type=self._text("op_type"),
            mix_blocks=pl.col("blocks") * pl.col("ratio"),
            hf32=pl.col("flags") & 1 == 1,
            op_state=pl.when(pl.col("is_static")).then(pl.lit("static")).otherwise(pl.lit("dynamic")),
        )

    def _tensors(self) -> pl.DataFrame:
        words = ["side", "format", "data_type", *(f"d{number}" for number in range(_DIMENSIONS))]
        fields = {
            f"{word}_{slot}": (36 + 4 * (slot * len(words) + index), "i4")
            for slot in range(_TENSORS)
            for index, word in enumerate(words)
        }
        records = self._in_launch(self._records(r"additional\.tensor_info", 256, {"count": (32, "u4"), **fields}))
        records = records.with_row_index("record")
        tensors = pl.concat(
            records.filter(pl.col("count") > slot).select(
                "connection_id", "record", *(pl.col(f"{word}_{slot}").alias(word) for word in words)
            )
            for slot in range(_TENSORS)
        ).sort("record", maintain_order=True)
        dimensions = (pl.when(pl.col(word) != 0).then(word) for word in words[3:])
        tensors = tensors.with_columns(
            shapes=pl.concat_str(dimensions, separator=",", ignore_nulls=True),
            types=_named(pl.col("data_type"), _DATA_TYPES),
            formats=_named(pl.col("format") & 0xFF, _FORMATS),
        )
        return tensors.group_by("connection_id").agg(
            pl.when((pl.col("side") == number).any())
            .then(pl.col(what).filter(pl.col("side") == number).str.join(";"))
            .alias(f"{side}_{what}")
            for number, side in enumerate(("input", "output"))
            for what in ("shapes", "types", "formats")
        )

    def _records(self, name: str, size: int, layout: Layout, prefix: str = "(un)?aging") -> pl.DataFrame:
        return self.streams.records(rf"{prefix}\.{name}", size, {**_HEAD, **layout}, (0, HOST_MAGIC))

    def _text(self, column: str) -> pl.Expr:
        hashes = self._hashes
        return pl.col(column).replace_strict(hashes["key"], hashes["text"], default=None, return_dtype=pl.String)

    def _type_name(self, number: pl.Expr) -> pl.Expr:
        key, types = pl.format("{}_{}", "level", number), self._types
        return key.replace_strict(types["key"], types["text"], default=None, return_dtype=pl.String)

    @cached_property
    def _hashes(self) -> pl.DataFrame:
        signed = pl.col("key").cast(pl.UInt64, strict=False).reinterpret(signed=True)
        return self._dictionary("hash_dic").with_columns(signed).drop_nulls().unique("key", keep="last")

    @cached_property
    def _types(self) -> pl.DataFrame:
        return self._dictionary("type_info_dic")

    def _dictionary(self, name: str) -> pl.DataFrame:
        lines = self.streams.lines(rf"(un)?aging\.additional\.{name}")
        entries = lines.select(pl.col("line").str.extract_groups(r"^(?<key>[\d_]+):(?<text>.+)$")).unnest("line")
        return entries.drop_nulls().unique("key", keep="last", maintain_order=True)


def _named(code: pl.Expr, names: dict[int, str]) -> pl.Expr:
    """A code that is not listed stays a number."""
    return code.replace_strict(names, default=code.cast(pl.String), return_dtype=pl.String)
