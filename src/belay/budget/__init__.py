"""How much quota is left, and what a session has cost."""
