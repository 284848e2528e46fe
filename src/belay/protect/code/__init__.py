"""Test code in any language, reduced to units that can be compared whatever their layout."""
