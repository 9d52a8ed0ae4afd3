"""Turning an instruction into moves."""
