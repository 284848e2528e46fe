"""`belay demo`: real loops on tiny projects, with a script in the part of the agent."""
