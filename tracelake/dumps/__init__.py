"""Finding dumps, and telling which of them belong to one capture of one job."""
