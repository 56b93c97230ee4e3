"""Learns a site's checkout from one booking, and proves it by rehearsal."""
