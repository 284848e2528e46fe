"""Per-session bounds on live subagents and web searches."""
