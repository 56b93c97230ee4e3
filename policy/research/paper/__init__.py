"""The `paper` preset: the policy of Gur and Yan's "Learning Conversational Web Interfaces"."""
