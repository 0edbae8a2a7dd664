//go:build amd64 || arm64

package forge

import "unsafe"

const stubCount = 1 << 15

// firstStub returns the address of the row of stubs.
func firstStub() unsafe.Pointer

// current returns the runtime's record of the calling goroutine, which starts with the ends of its stack.
func current() *struct{ low, high uintptr }

// Goroutine identifies the calling goroutine among those that are alive.
func Goroutine() uintptr { return uintptr(unsafe.Pointer(current())) }

// StackSize returns the size in bytes of the calling goroutine's stack.
func StackSize() uint64 {
	g := current()
	return uint64(g.high - g.low)
}
