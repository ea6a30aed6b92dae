"""The report of a search for like cases (类案检索报告), as a Word file that a lawyer edits and files."""
