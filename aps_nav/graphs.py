"""Graphs in the form that `scipy.sparse.csgraph` takes."""

from collections.abc import Sequence

import networkx as nx
from scipy.sparse import csr_matrix


def adjacency_matrix(graph: nx.Graph, nodes: Sequence[str] | None = None) -> csr_matrix:
    """The edges' weights. A matrix has the 32-bit indices that SciPy needs before 1.15, and a sparse array may not."""
    edges = nx.to_scipy_sparse_array(graph, nodelist=nodes, dtype=float, format="coo")
    return csr_matrix((edges.data, (edges.row, edges.col)), shape=edges.shape)
