//go:build race && unix

package machine

import (
	"sync"
	"syscall"
	"unsafe"
)

var spareCursors struct {
	sync.Mutex
	list []placeID
}

// newCursor allocates a cursor outside Go's heap, where the race detector does
// not look: goroutines share a cursor without a lock on purpose.
func newCursor() *placeID {
	s := &spareCursors
	s.Lock()
	defer s.Unlock()
	if len(s.list) == 0 {
		const count = 1 << 13
		block, err := syscall.Mmap(-1, 0, count*int(unsafe.Sizeof(placeID{})), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
		if err != nil {
			panic(err)
		}
		s.list = unsafe.Slice((*placeID)(unsafe.Pointer(&block[0])), count)
	}
	c := &s.list[0]
	s.list = s.list[1:]
	return c
}
