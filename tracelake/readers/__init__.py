"""Readers: each knows one dump format, and nothing of the lake."""
