"""The cinema assistant: its memory, its step loop and the purchase guard."""
