"""The cinema assistant put together: its features, its decider and the step loop."""
