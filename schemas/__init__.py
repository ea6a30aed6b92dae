"""What the data is: records, cause trees, element schemes, settings, folders and expectation suites."""
