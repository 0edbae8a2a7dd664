//go:build !race || !unix

package machine

// newCursor allocates a cursor. Goroutines that run one function write it without
// a lock: at worst a traceback gives the line that another of them had reached.
func newCursor() *placeID { return new(placeID) }
