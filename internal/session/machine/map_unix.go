//go:build !windows

package machine

import "syscall"

// canMap reports whether the limits on address space leave room for so many more bytes.
func canMap(bytes uint64) bool {
	block, err := syscall.Mmap(-1, 0, int(bytes), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	return err == nil && syscall.Munmap(block) == nil
}
