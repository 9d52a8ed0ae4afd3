"""The node that replays R2R episodes."""
