"""The demo ticket site."""
