"""Short and lay text: a scorer for it, and a check that it is in a model's field at all."""
