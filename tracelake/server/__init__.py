"""The pages of a lake over HTTP, with every rank, step and kernel loaded on demand."""
