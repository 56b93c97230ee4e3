"""The site’s own SQL store: imported listings, orders and sold seats."""
