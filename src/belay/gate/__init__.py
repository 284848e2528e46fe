"""The gate: which tool calls go to the user. It runs nothing that it judges."""
