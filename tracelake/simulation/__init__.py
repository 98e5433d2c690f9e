"""Simulated training jobs with planted faults, written as torch_npu dumps.

The readers and models are judged against this package, so it imports nothing from them.
"""

from tracelake.simulation.dump import simulate, truth_of
from tracelake.simulation.job import Fault, Job
from tracelake.simulation.truth import Planted, Truth

__all__ = ["Fault", "Job", "Planted", "Truth", "simulate", "truth_of"]
