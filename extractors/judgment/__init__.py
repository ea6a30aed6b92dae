"""A record to a judgment: its heading, sections, parties, causes, articles, outcome and elements."""
