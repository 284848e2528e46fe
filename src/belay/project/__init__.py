"""belay.toml: what a project says about its own checks."""
