"""Teaching a policy by picking among its best replies and rating them, in any domain."""
