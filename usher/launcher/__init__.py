"""Starts the processes of one instance, keeps them running, and ends them."""
