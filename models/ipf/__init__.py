"""The IPF case base: precedents found by shared issues, factors and contextual features (Zeng et al.)."""
