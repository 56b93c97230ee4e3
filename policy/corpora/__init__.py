"""Readers for the public dialogue corpora that the tagger learns from and is measured on."""
