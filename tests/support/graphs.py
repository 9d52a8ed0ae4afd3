"""Random graphs as sites, and the same floors with more viewpoints."""

import networkx as nx
import numpy as np

from aps_nav.mapping.site import Site


def site_of(positions, edges):
    site = Site()
    for name, position in positions.items():
        site.add_viewpoint(name, tuple(map(float, position)))
    for edge in edges:
        site.add_edge(*edge)
    return site


def random_site(seed, size=12, radius=0.5):
    graph = nx.relabel_nodes(nx.random_geometric_graph(size, radius, seed=seed), "{:02}".format)
    return site_of({name: (10 * x, 10 * y, 0) for name, (x, y) in graph.nodes(data="pos")}, graph.edges)


def subdivided(site, seed):
    """With one more viewpoint somewhere along each edge. The new names sort after the old."""
    random, positions, edges = np.random.default_rng(seed), dict(site.positions), []
    for first, second in site.graph.edges:
        name, share = f"~{first}~{second}", random.uniform(0.2, 0.8)
        positions[name] = np.average([positions[first], positions[second]], axis=0, weights=[share, 1 - share])
        edges += [(first, name), (name, second)]
    return site_of(positions, edges)
