"""Drives Chromium: one isolated, confined context for each conversation."""
