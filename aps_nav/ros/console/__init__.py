"""The console's node."""
