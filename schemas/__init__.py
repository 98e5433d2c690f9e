"""One declarative file per ingested table."""
