package memory

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

var globalMemoryStatusEx = windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")

// memoryStatus is MEMORYSTATUSEX.
type memoryStatus struct {
	length, _   uint32
	_, physical uint64 // each total is followed by the part that is available
	_, commit   uint64
	_, virtual  uint64
	_           uint64
}

func systemRoom() room {
	var status memoryStatus
	status.length = uint32(unsafe.Sizeof(status))
	if ok, _, _ := globalMemoryStatusEx.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return room{unlimited, unlimited}
	}
	return room{physical: min(status.physical, status.commit), virtual: status.virtual}
}
