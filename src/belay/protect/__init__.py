"""Notices when the checks pass only because they were weakened."""
