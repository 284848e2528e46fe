"""The JSON that `--json` and the MCP tools give. Its names are released: they are spelt here and nowhere else."""
