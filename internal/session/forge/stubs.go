//go:build amd64 || arm64

package forge

import "unsafe"

const stubCount = 1 << 15

// firstStub returns the address of the row of stubs.
func firstStub() unsafe.Pointer

// Goroutine identifies the calling goroutine among those that are alive.
func Goroutine() uintptr
