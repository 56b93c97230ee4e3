"""A message's acts are the intents, "ask_<fact>", "any_<slot>", "other_<slot>" and these."""

AGREE = "agree"
ANY = "any"  # "either is fine", of whatever was asked
ADD, REMOVE = "add", "remove"  # those counted join the order, or leave it
