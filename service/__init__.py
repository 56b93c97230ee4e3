"""The chat service and the operator console."""
