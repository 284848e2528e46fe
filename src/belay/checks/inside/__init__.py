"""Code that runs inside the user's test runner. It imports nothing of belay's, and suits older interpreters."""
