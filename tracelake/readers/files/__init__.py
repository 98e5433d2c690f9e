"""CSV, JSON, SQLite and trace files, whoever wrote them."""
