"""The tasks that several flows share."""
