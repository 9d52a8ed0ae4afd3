"""The nodes that take panoramas and read them."""
