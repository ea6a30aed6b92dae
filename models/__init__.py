"""Dataset to answers: cause predictors, their metrics, and the precedent case base."""
