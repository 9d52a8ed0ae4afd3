"""The graph builder: the node that owns the site."""
