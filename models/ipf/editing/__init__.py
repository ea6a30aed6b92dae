"""Changing a case base: adding, removing and coding cases, editing its scheme, and rebuilding it."""
