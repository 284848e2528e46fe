"""The ways in: each binds its arguments, calls an operation and renders the reply."""
