"""From camera images to features and landmarks."""
