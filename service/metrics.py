"""What one instance reports to Prometheus."""

from prometheus_client import Counter, Gauge, Histogram

SECONDS = (0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60)

CONNECTIONS = Gauge("usher_connections", "Open sockets")
QUEUED = Gauge("usher_queued_conversations", "Conversations waiting for a browser")
CONVERSATIONS = Counter("usher_conversations", "Conversations begun", ["source"])
MESSAGES = Counter("usher_messages", "Customers' messages stored")
REFUSALS = Counter("usher_refusals", "Messages and connections refused", ["reason"])
STEPS = Counter("usher_steps", "Steps taken", ["kind"])
OVERRIDES = Counter("usher_overrides", "Steps in which the policy's top choice was set aside")
GUARD_REFUSALS = Counter("usher_guard_refusals", "Actions that the purchase guard stopped")
RETRIES = Counter("usher_step_retries", "Steps tried again for want of a browser or a model")
FAILED_TURNS = Counter("usher_failed_turns", "Turns that ended in an apology")
BOOKINGS = Counter("usher_bookings", "Bookings reported to customers")
HELP_CALLS = Counter("usher_help_calls", "Conversations marked as needing help", ["reason"])
TURN_SECONDS = Histogram("usher_turn_seconds", "From a stored message to its reply", buckets=SECONDS)
