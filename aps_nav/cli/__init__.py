"""The `aps-nav` command."""
