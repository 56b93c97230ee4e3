"""The guard, the purchase, and recovery from a crash during one."""
