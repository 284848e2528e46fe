"""Test and lint configuration in any format, reduced to keys and values."""
