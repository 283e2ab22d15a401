"""Times Tandem beside its peers and the kernel's floor. scripts/bench-peers starts it."""
