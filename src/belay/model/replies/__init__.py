"""What the operations return. views/ words these, and views/released/ gives them their JSON names."""
