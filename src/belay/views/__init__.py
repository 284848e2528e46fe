"""Replies as plain text, shared by the slash commands and the terminal."""
