"""Raw profiling data that was never exported, decoded without the vendor's tools."""
