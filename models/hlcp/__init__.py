"""HLCP: Hierarchical Legal Cause Prediction (Liu et al., CCL 2019)."""
