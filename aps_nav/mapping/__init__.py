"""What is known of one building, and how it grows."""
