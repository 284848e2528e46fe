"""What belay does, written once for every door."""
