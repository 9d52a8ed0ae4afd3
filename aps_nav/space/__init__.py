"""Continuous space: from laser scans and grids to a graph of viewpoints."""
