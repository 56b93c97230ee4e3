"""Restaurants and hotels: a multi-domain, multi-action policy trained on MultiWOZ."""
