"""Stand-ins for hosts, addresses, user names and folders. Each has one everywhere, so joins and counts still hold."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property
from ipaddress import ip_address
from typing import Any

import polars as pl

from tracelake.catalog.graph import load_catalog
from tracelake.messages import catalogue
from tracelake.privacy import HIDDEN, user_names

_NAME = r"[\w.@+%=~$#-]+"
# A folder's name may have spaces and brackets, which shows where a separator follows it. Another path follows a comma.
_WORD = r"""[^\s/\\:;"<>|]+(?<![(\[{,'&\uff08\uff0c])"""
_PART = rf"{_WORD}(?=[/\\])|{_NAME}(?:(?: {_WORD}){{1,6}}(?=[/\\]))?"
_PATH = rf"(?<![\w.@+%~$#-])(?:[A-Za-z]:|[\w.@+%~$#-]*)(?:[/\\]+(?:{_PART}))+"
_PLACE = re.compile(
    rf"""(?P<address>(?<![\w+])[a-z][\w+]*://[^\s"'<>]+|(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[a-z]{{2,}})+\b)|{_PATH}"""
)
_ADDRESS = re.compile(
    r"(?<![\d.])(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)"
    r"|(?<![\w:])(?=[a-f:]*\d)(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}(?![\w:]|(?:\.\d+){3})",
    re.IGNORECASE,
)
# All that those two can match and JSON with a host, for polars to pass over the rest.
_MAY_NAME_A_PLACE = r'[/\\@]|"host|\d\.\d+\.\d|(?i):[0-9a-f]{0,4}:'
_FILE = re.compile(
    r"(?i).+\.(pyx?|ipynb|sh|so(\.\d+)*|[ch](c|pp|xx)?|cuh?|o|om|onnx|jsonl?|csv|db|txt|log|ya?ml|pt|bin|npy|xlsx|html)\.?"
)
# What follows these says which library a frame is of, and nothing about its user.
_INSTALLED = re.compile(r"(?<=/)(lib/python\d|(site|dist)-packages/)(?!(.*/)?\.\./).*")
_FRAMEWORKS = ("torch", "torch_npu", "mindspore")
_LIBRARIES = (
    *_FRAMEWORKS,
    *("torchvision", "numpy", "multiprocessing", "concurrent", "asyncio", "logging", "collections", "importlib"),
    *("json", "ctypes", "re", "site-packages", "dist-packages"),
)
# The kind of thing that a job's setting names, by how its key ends.
_NAMING_KEYS = {
    "host": r"(host|node|pod|server|master|worker|machine)_?(name|addr|address|ip|list|uid)?s?",
    "user": r"user(_?name)?|logname|author|owner|entity",
    "folder": r"dir|directory|folder|path|load|save|pwd",
}
# The kind of thing that a part of a setting or a path names, by its form.
_NAMING_FORMS = (
    # A profiler names its folder or file after the host or worker, which the files may not give.
    ("host", r"(?<![^/\\])([^/\\]+)_\d+(?:_\d{14,}_ascend|\.\d{13,}\.pt\.trace)"),
    ("host", r"(?i)(?<![\w./\\-])([a-z][\w.-]+)(?::\d{4,5}\b|:/\w)"),
    ("host", r"(?i)\w@([a-z][\w.-]*)"),
    ("user", r"(?i)(?<![\w./-])([\w.-]+)@[a-z]"),
)
# Other settings may say anything, so they keep only a number, a truth value or a version.
_HARMLESS_KEY = re.compile(
    r"communicators\..*|config\.\w+_config\.(activities|_aic_metrics|_export_type|_profiler_level|_host_sys)"
    r"|sample\.(\w+_metrics|\w+_profiling(_mode)?|prof_?[Ll]evel)|distributed_args\.backend|pp_info\.pp_type"
    r"|ENV_VARIABLES\.(HCCL_ALGO|PYTORCH_NPU_ALLOC_CONF)"
)
_VERSION = re.compile(r"(?i)v?\d(?:[\d.]|rc|post|dev|alpha|beta|spc|[abt]\d)*+(?:\+(?:cpu|cu\d+|git[0-9a-f]+))?")
_DOMAIN = r"(?:\.[a-z0-9-]+)*\.(?:com|cn|org|local|localdomain|internal|lan)(?!\.?\w)"
_OPTION = re.compile(r"(?<![\w-])--([\w.-]+)[ =]([^\s-]\S*)")
# A name this long is replaced inside other words too. One shorter than the least is taken for an ordinary word.
_UNMISTAKABLE, _LEAST_LENGTH, _LEAST_FOLDER_LENGTH = 8, 3, 4


class Disguise:
    """It first learns the names in a run, and then replaces them."""

    def __init__(self) -> None:
        self._kinds: dict[str, str] = {}
        self._stand_ins: dict[str, dict[str, str]] = defaultdict(dict)
        # Versions such as 8.0.0.1 look like addresses.
        self._versions: set[str] = set()
        self._replaced = cache(self._replace)

    def learn(self, kind: str, names: Iterable[str | None]) -> None:
        for name in filter(None, names):
            self._kinds.setdefault(name.lower(), kind)
            if kind == "host" and not _is_address(name):
                self._kinds.setdefault(name.lower().partition(".")[0], kind)

    def learn_from(self, table: str, rows: pl.DataFrame) -> None:
        if table == "ranks":
            self.learn("host", rows["host"])
            self.learn("machine", rows.get_column("host_id", default=pl.Series()))
        if "path" in rows:
            self.learn("folder", (path for path in rows["path"].unique() if path and not re.search(r"[/.]", path)))
        for key, value in rows.select("key", "value").drop_nulls().iter_rows() if table == "metadata" else ():
            if "version" in key.lower():
                self._versions.add(value)
            for setting in [(key, value), *_OPTION.findall(value)]:
                self._learn_setting(*setting)
            self.learn_by_form(value)
        for column in rows.select(pl.col(pl.String)):
            texts = column.filter(column.str.contains("home|Users")).unique()
            self.learn("user", (name for text in texts for name in user_names(text)))

    def learn_by_form(self, text: str) -> None:
        for kind, form in _NAMING_FORMS:
            self.learn(kind, re.findall(form, text))

    def rows(self, table: str, rows: pl.DataFrame) -> pl.DataFrame:
        """A column whose text cannot be reached, such as a struct in a user's table, becomes NULL."""
        if table == "metadata":
            values = [self._harmless(*setting) for setting in rows.select("key", "value").iter_rows()]
            rows = rows.with_columns(value=pl.Series(values, dtype=pl.String))
        if table == "run_summaries" and "recorded" in rows:
            rows = self._harmless_summaries(rows)
        return pl.DataFrame([self._column(table, column).alias(self.text(column.name)) for column in rows])

    def text(self, text: str, role: str = "") -> str:
        """`role` is `host` or `path` for a text that is nothing else, and `setting` for the value of one."""
        return self._replaced(text, role)

    def value(self, value: Any, role: str = "") -> Any:
        """Any JSON value."""
        if isinstance(value, dict):
            return {self.text(key): self.value(item, role or _role(key)) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(item, role) for item in value]
        return self.text(value, role) if isinstance(value, str) else value

    def _harmless(self, key: str, value: str | None) -> str | None:
        if not value or _is_plain_value(value) or _HARMLESS_KEY.fullmatch(key) or value == HIDDEN:
            return value
        is_number = re.fullmatch(r"-?[\d.]+([eE][-+]?\d+)?", value)
        return (
            value
            if is_number or ("version" in key.lower() and _VERSION.fullmatch(value))
            else self._stand_in("text", value)
        )

    def _harmless_summaries(self, rows: pl.DataFrame) -> pl.DataFrame:
        """They repeat the settings."""
        recorded, software = [], []
        for text, versions in rows.select("recorded", "software").iter_rows():
            settings = json.loads(text or "{}")
            kept = {key: self._harmless(key, value) for key, value in settings.items()}
            recorded.append(text and json.dumps(kept, ensure_ascii=False))
            software.append(
                versions if all(kept[key] == settings[key] for key in kept if key.endswith("_version")) else None
            )
        return rows.with_columns(
            recorded=pl.Series(recorded, dtype=pl.String), software=pl.Series(software, dtype=pl.String)
        )

    def _learn_setting(self, key: str, value: str) -> None:
        for kind, end in _NAMING_KEYS.items():
            if re.search(rf"(?i)(^|[._])({end})$", key.replace("-", "_")):
                words = [value] if kind == "folder" else re.findall(r"\w[\w.-]*", value)
                self.learn(kind, (word for word in words if not _is_plain_value(word) and "/" not in word))

    def _column(self, table: str, column: pl.Series) -> pl.Series:
        if column.dtype not in (pl.String, pl.List(pl.String)):
            return (
                column.clear(len(column)) if re.search("String|Binary|Categorical|Enum", str(column.dtype)) else column
            )
        role = "setting" if (table, column.name) == ("metadata", "value") else _role(column.name)
        texts = (column if column.dtype == pl.String else column.explode()).drop_nulls().unique(maintain_order=True)
        if not role:
            names = self._distinctive
            is_named = bool(names) and texts.str.contains_any(names, ascii_case_insensitive=True)
            texts = texts.filter(is_named | texts.str.contains(_MAY_NAME_A_PLACE) | texts.str.contains(r"[^ -~]"))
        if not (changes := {text: new for text in texts if (new := self.text(text, role)) != text}):
            return column
        return column.replace(changes) if column.dtype == pl.String else column.list.eval(pl.element().replace(changes))

    def _replace(self, text: str, role: str) -> str:
        if role == "host" or (role and text.lower() in self._kinds and not (role == "setting" and text.isdigit())):
            return self._stand_in(self._kinds.get(text.lower(), role), text.lower())
        if text.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                changed = self.value(parsed := json.loads(text), role)
                return text if changed == parsed else json.dumps(changed, ensure_ascii=False)
        if role == "path" and re.search(r"[/\\]", text):
            return self._words(self._path(text, is_certain=True))

        def place(found: re.Match[str]) -> str:
            return (
                self._stand_in("address", found[0]) if found["address"] else self._path(found[0], is_certain=bool(role))
            )

        def address(found: re.Match[str]) -> str:
            return self._stand_in("address", found[0]) if _is_address(found[0]) else found[0]

        named = self._words(_PLACE.sub(place, text))
        return named if named in self._versions else _ADDRESS.sub(address, named)

    def _path(self, text: str, *, is_certain: bool) -> str:
        """Its folders go and a file's name stays. Other text has slashes too, such as GB/s or a kernel's scope."""
        path = re.sub(r"[/\\]+", "/", text)
        folder, _, name = path.rpartition("/")
        is_file, is_rooted = bool(_FILE.fullmatch(name)), bool(re.match(r"(~|\.\.?|[A-Za-z]:|(?=/.+/))/", path))
        if not (is_certain or is_file or is_rooted) or (is_file and (not folder or path.split("/")[0] in _LIBRARIES)):
            return text
        if installed := _INSTALLED.search(path):
            return f"{self._stand_in('folder', path[: installed.start()])}/{installed[0]}"
        if not is_file:
            return self._stand_in("folder", path)
        framework = [part for part in folder.split("/") if part in _FRAMEWORKS][:1]
        return "/".join([self._stand_in("folder", folder), *framework, name])

    def _words(self, text: str) -> str:
        return self._pattern.sub(
            lambda found: self._stand_in(self._kinds.get(word := found["name"].lower(), "user"), word), text
        )

    def _stand_in(self, kind: str, name: str) -> str:
        given = self._stand_ins[kind]
        return given.setdefault(name, f"{kind}-{len(given) + 1}")

    @cached_property
    def _distinctive(self) -> list[str]:
        """The longest first. A host called `compute` is not replaced in sentences, which say that word anyway."""
        catalog = load_catalog()
        own = [json.dumps(catalogue()), *(model.query for model in catalog.models.values()), repr(catalog.schemas)]
        text = " ".join(own).lower()
        ordinary = {*re.findall(r"[a-z]+", text), *re.findall(r"\w+(?:\.\w+)?", text)}

        def least_length(name: str) -> int:
            if name.isdigit():
                return _UNMISTAKABLE
            return _LEAST_FOLDER_LENGTH if self._kinds[name] == "folder" else _LEAST_LENGTH

        names = (
            name for name in self._kinds.keys() - ordinary if len(name) >= least_length(name) or not name.isascii()
        )
        return sorted(names, key=lambda name: (-len(name), name))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        words = (
            re.escape(name) if len(name) >= _UNMISTAKABLE else rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])"
            for name in self._distinctive
        )
        return re.compile(f"(?P<name>{'|'.join(words) or '(?!)'})(?:{_DOMAIN})?", re.IGNORECASE)


def _role(name: str) -> str:
    return {"host": "host", "host_id": "host", "hosts": "host", "path": "path"}.get(name, "")


def _is_address(text: str) -> bool:
    with suppress(ValueError):
        return bool(re.fullmatch(r"(\w\w:){5}\w\w", text) or ip_address(text))
    return False


def _is_plain_value(text: str) -> bool:
    return bool(re.fullmatch(r"(?i)true|false|null|none|\[\]|\{\}|-?\d{0,7}(\.\d+)?", text))
