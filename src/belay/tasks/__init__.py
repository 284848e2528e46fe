"""The one reader of Makefiles, justfiles and package scripts. Nothing is run."""
