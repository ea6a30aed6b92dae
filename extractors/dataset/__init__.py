"""Shards to a dataset: filters, copies, splits, files and the gate. Corpus-wide steps see only keys."""
