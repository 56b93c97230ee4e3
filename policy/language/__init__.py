"""From a customer's text to meanings, and from acts to replies."""
