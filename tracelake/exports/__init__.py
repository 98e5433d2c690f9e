"""Runs in the formats of other tools. Each target is a module here, whose `export` gives the files that it wrote."""
