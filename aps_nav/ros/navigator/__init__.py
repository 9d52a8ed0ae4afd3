"""The navigator: the node that takes instructions."""
