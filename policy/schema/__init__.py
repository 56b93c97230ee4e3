"""The values that cross every boundary: slots, money, showings, orders and acts."""
