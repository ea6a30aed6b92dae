"""Stored folders: their manifests, migrations and checksums, and how one state replaces another."""
