"""Judgments to a flat table, with a row for each case or each defendant."""
