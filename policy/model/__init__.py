"""The networks, their inputs and their files."""
