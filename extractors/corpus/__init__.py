"""Sources to cached shards, and choosing among their documents: what a dataset and a case base share."""
