"""Ascend profiler dumps as Parquet tables."""
