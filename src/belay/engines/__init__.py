"""The two engines that a loop can run on, behind the one protocol in protocol.py."""
