"""tokenroom, the optional quota tracker. Its files are only read."""
