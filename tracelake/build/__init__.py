"""The work of a run: converting dumps, building models and publishing a version."""
