"""The two papers' experiments, each whole in one folder."""
