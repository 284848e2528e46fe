"""`belay demo`: one loop on a tiny broken project, with a script in the part of the agent."""
