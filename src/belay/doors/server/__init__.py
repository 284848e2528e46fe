"""The MCP door, and the socket on which it answers hooks."""
