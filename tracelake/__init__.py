"""Turns Ascend NPU profiler dumps into Parquet tables, and names what holds a training job back."""

# Not from `typing`: under `python -m`, this file is read while the current folder is still searched.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from tracelake.api.building import run, run_all
    from tracelake.api.comparing import compare
    from tracelake.api.reading import open
    from tracelake.api.sending import import_lake
    from tracelake.errors import TracelakeError

__all__ = ["TracelakeError", "compare", "import_lake", "open", "run", "run_all"]
__version__ = "0.2.0"
_HOMES = {"TracelakeError": "errors", "compare": "api.comparing", "import_lake": "api.sending", "open": "api.reading"}


def __getattr__(name: str) -> object:
    """Each is imported on first use, so that a query need not wait for the readers to load."""
    if name not in __all__:
        raise AttributeError(f"module 'tracelake' has no attribute {name!r}")
    return getattr(__import__(f"tracelake.{_HOMES.get(name, 'api.building')}", fromlist=[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
