"""What every layer needs: text, errors, paths, locks, processes and the user's config."""
