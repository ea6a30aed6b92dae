"""The baselines of the paper, and a character SVM."""
