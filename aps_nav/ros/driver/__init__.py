"""The driver: the node that moves the base."""
