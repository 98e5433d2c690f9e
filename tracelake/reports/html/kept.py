"""Pages kept in the lake. A run's lies in its own folder, and so goes when the run does."""

import warnings
from concurrent.futures import ThreadPoolExecutor

from tracelake.lake.lake import Lake, scratch_folder
from tracelake.lake.ownership import INDEX_PATH, is_free, remove_own
from tracelake.reports.html.index_page import index_page
from tracelake.reports.html.run_page import run_page

# The index reads every run's manifest, which is too dear to do after each run of a large lake.
INDEXED_RUNS = 200


def report_path(run: str) -> str:
    return f"runs/{run}/report.html"


def kept_reports(lake: Lake) -> dict[str, str]:
    """The path in the lake of each run's report, for those that have one."""
    return {run: report_path(run) for run in lake.names() if lake.store.stamp(report_path(run))}


def keep_pages(lake: Lake, run: str, language: str = "en") -> None:
    """Write the report of the run's newest version, and the index. An index that would go stale is removed."""
    with lake.writing(run), lake.store.scratch(scratch_folder(run)) as scratch, ThreadPoolExecutor(1) as pool:

        def keep(page: str, path: str) -> None:
            if is_free(lake.store, path):
                (scratch / "page").write_bytes(page.encode())
                lake.store.keep(scratch / "page", path)
            else:
                warnings.warn(f"{lake.store.address(path)} is not tracelake's, and stays as it is", stacklevel=2)

        index = None
        if len(lake.names()) <= INDEXED_RUNS:
            index = pool.submit(index_page, lake, language, kept_reports(lake) | {run: report_path(run)})
        keep(run_page(lake, lake.version(run), language), report_path(run))
        if index:
            keep(index.result(), INDEX_PATH)
        else:
            remove_own(lake.store, [INDEX_PATH])
