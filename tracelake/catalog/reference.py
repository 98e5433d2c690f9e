"""The table reference, made from the schemas and models: `python -m tracelake.catalog.reference > docs/tables.md`."""

import json
from collections.abc import Iterator

from tracelake.catalog.graph import Catalog, load_catalog
from tracelake.catalog.models import Model

_WHEN = {
    "pair": " Computed for two runs: `tracelake sql --base RUN --new RUN`.",
    "lake": " Computed over all runs.",
}


def reference(catalog: Catalog) -> str:
    return "\n".join(_lines(catalog)) + "\n"


def _lines(catalog: Catalog) -> Iterator[str]:
    subjects = {"ingested": list(catalog.schemas)}
    for subject, name in sorted(
        (model.subject, model.name) for model in catalog.models.values() if not model.is_private
    ):
        subjects.setdefault(subject, []).append(name)
    yield "# Tables\n"
    yield "Generated from `schemas/` and `sql/` by `make docs`. `tracelake describe TABLE` prints the same."
    yield "Every stored table also has `run`. Times are nanoseconds, shares run from 0 to 1, and unknown is NULL.\n"
    yield "| Subject | Tables |\n|---|---|"
    for subject, names in subjects.items():
        yield f"| {subject} | {', '.join(f'[{name}](#{name})' for name in names)} |"
    for name in (name for names in subjects.values() for name in names):
        model = catalog.models.get(name)
        grain = (model or catalog.schemas[name]).grain
        key = f" Key: {', '.join(f'`{column}`' for column in grain)}." if grain else ""
        yield f"\n## {name}\n\n{catalog.doc(name)}{key}{_when(model)}\n"
        yield "| Column | Type | Meaning |\n|---|---|---|"
        for column in catalog.columns(name):
            if column.name != "run":
                yield f"| `{column.name}` | {column.type} | {_cell(column.doc or '')} |"
    yield "\n## Settings\n\nChange one with `--set NAME=VALUE` on `run` or `rebuild`. It stays with the run.\n"
    yield "| Setting | Default | Meaning |\n|---|---|---|"
    for name, setting in catalog.settings.items():
        if not name.startswith("_"):
            yield f"| `{name}` | `{json.dumps(setting.default)}` | {_cell(setting.doc)} |"


def _when(model: Model | None) -> str:
    if model and model.is_on_demand:
        return " Computed when queried, and not under `tables/`."
    return _WHEN.get(model.scope, "") if model else ""


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", "\\|")


if __name__ == "__main__":
    print(reference(load_catalog()), end="")
