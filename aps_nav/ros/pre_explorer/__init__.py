"""The pre-explorer: the node that explores and adapts."""
