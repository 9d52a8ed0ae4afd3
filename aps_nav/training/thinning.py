"""Graphs like those that a robot builds for itself: fewer and shorter edges than R2R's, and inexact positions."""

from random import Random

import networkx as nx

from aps_nav.mapping.site import Site

STRETCH = 1.35  # an edge is dropped if the others make a way at most this many times as long
JITTER = 0.25  # metres: the standard deviation of a viewpoint's shift along x, and along y

_SHUFFLE = 0.3  # edges are tried shortest first, give or take this share of their length


def thinned(site: Site, random: Random) -> Site:
    """A site's viewpoints, shifted, with a subset of its edges that joins all that they joined. It has seen nothing."""
    thin = Site(site.building)
    for name, (x, y, z) in sorted(site.positions.items()):
        thin.add_viewpoint(name, (random.gauss(x, JITTER), random.gauss(y, JITTER), z))
    edges = sorted((*sorted(ends), length) for *ends, length in site.graph.edges(data="weight"))
    kept = nx.empty_graph(site.positions)
    for first, second, length in sorted(edges, key=lambda edge: edge[2] * random.uniform(1 - _SHUFFLE, 1 + _SHUFFLE)):
        if second not in nx.single_source_dijkstra_path_length(kept, first, cutoff=STRETCH * length):
            kept.add_edge(first, second, weight=length)
            thin.add_edge(first, second)
    return thin
