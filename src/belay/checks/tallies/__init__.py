"""Read what a test runner says it ran."""
