"""Simulators that stand in for a robot."""
