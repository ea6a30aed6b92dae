"""The stages of a build. Shard stages see text; corpus-wide stages see only keys."""
