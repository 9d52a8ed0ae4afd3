"""Readers for the Room-to-Room (R2R) files."""
