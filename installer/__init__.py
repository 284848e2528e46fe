"""Gets belay a runtime. Standard library only, and all but the builder runs on Python 3.6."""
