"""The hook door: one event in, one reply out."""
