"""Turns Ascend NPU profiler dumps into Parquet tables, and names what holds a training job back."""

# Not from `typing`: under `python -m`, this file is read while the current folder is still searched.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from tracelake.api.building import run, run_all
    from tracelake.api.comparing import Changes, compare
    from tracelake.api.experiments import Experiment
    from tracelake.api.fleet import Fleet
    from tracelake.api.lakes import OpenLake, open
    from tracelake.api.reading import Run
    from tracelake.api.rebuilding import rebuild
    from tracelake.api.sending import import_lake
    from tracelake.diagnosis.prediction import Prediction
    from tracelake.errors import TracelakeError
else:
    # Hidden from type checkers, which would take it to offer any name.
    def __getattr__(name: str) -> object:
        """Each is imported on first use, so that a query need not wait for the readers to load."""
        for home, names in _HOMES.items():
            if name in names:
                return getattr(__import__(f"tracelake.{home}", fromlist=[name]), name)
        raise AttributeError(f"module 'tracelake' has no attribute {name!r}")


__all__ = [
    "Changes",
    "Experiment",
    "Fleet",
    "OpenLake",
    "Prediction",
    "Run",
    "TracelakeError",
    "compare",
    "import_lake",
    "open",
    "rebuild",
    "run",
    "run_all",
]
__version__ = "0.2.0"
_HOMES = {
    "api.building": ("run", "run_all"),
    "api.comparing": ("Changes", "compare"),
    "api.experiments": ("Experiment",),
    "api.fleet": ("Fleet",),
    "api.lakes": ("OpenLake", "open"),
    "api.reading": ("Run",),
    "api.rebuilding": ("rebuild",),
    "api.sending": ("import_lake",),
    "diagnosis.prediction": ("Prediction",),
    "errors": ("TracelakeError",),
}


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
