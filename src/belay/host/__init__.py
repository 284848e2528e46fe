"""What Claude Code shows of a session outside its hooks. None of it is a contract, so readers have safe defaults."""
