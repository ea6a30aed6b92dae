"""A case base on disk: its volumes, their indexes, and the overlay of hand work."""
