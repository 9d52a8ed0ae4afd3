"""`aps-nav bench`: our speed beside plain baselines, on this machine."""
