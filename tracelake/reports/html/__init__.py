"""Pages that open offline: of a run, of a comparison, and of a lake."""
