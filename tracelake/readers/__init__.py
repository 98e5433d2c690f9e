"""Readers: each of `formats` knows one kind of dump, and nothing of the lake. They share the other packages."""
