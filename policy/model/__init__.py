"""Layers, the act decoder and model files. Nothing here knows a domain."""
