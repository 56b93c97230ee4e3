"""Small cinema sites in styles that the mirror does not have, as handlers for the in-process browser."""
