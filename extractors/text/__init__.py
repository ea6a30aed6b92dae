"""Characters and strings: cleaning, numerals, redaction and masking."""
