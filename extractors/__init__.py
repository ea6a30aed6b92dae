"""Sources to dataset: reading, understanding, preparing, deduplicating and splitting judgments."""
