"""Simulated jobs with planted faults, written as torch_npu dumps.

The readers and models are judged against this package, so it imports nothing from them.
"""

from tracelake.simulation.dump import duration_with, simulate, truth_of
from tracelake.simulation.job import Change, Fault, Job
from tracelake.simulation.truth import Planted, Truth

__all__ = ["Change", "Fault", "Job", "Planted", "Truth", "duration_with", "simulate", "truth_of"]
