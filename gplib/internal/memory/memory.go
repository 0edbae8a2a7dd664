// Package memory tells how much more memory the process can use.
package memory

// Available returns the number of bytes that can still be allocated, and whether it is known.
func Available() (bytes uint64, known bool) { return 0, false }
