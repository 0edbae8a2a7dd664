//go:build !linux && !darwin && !windows

package memory

func systemRoom() room { return room{unlimited, unlimited} }
