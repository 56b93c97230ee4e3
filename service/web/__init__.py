"""The HTTP routes and the socket channels that customers reach."""
