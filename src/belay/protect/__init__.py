"""Decide what a pass is worth. questions.py is the way in."""
