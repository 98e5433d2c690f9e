"""Pages that open offline: of a run, of a comparison, and of a lake."""

from tracelake.reports.html.comparison_page import comparison_page
from tracelake.reports.html.dump_comparison_page import dump_comparison_page
from tracelake.reports.html.index_page import index_page
from tracelake.reports.html.run_page import run_page

__all__ = ["comparison_page", "dump_comparison_page", "index_page", "run_page"]
