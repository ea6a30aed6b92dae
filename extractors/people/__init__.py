"""The people that a judgment names, and the pseudonyms that a dataset gives them."""
