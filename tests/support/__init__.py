"""Real parts for tests: servers, a running instance, a chat client and a plain cinema site."""
