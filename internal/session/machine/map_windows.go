package machine

// canMap is true, as Windows does not limit address space.
func canMap(uint64) bool { return true }
