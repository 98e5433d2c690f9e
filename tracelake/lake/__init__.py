"""The lake: immutable files, the numbered versions that tie them together, and queries over them."""
