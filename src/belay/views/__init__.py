"""All wording, for the user and for the agent, and the released JSON."""
