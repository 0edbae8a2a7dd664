package memory

import "golang.org/x/sys/unix"

// systemRoom uses the percentage of memory that the system's pressure monitor counts as
// free. The count of free pages is no guide, as macOS keeps it near zero.
func systemRoom() room {
	total, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return room{unlimited, unlimited}
	}
	if percent, err := unix.SysctlUint32("kern.memorystatus_level"); err == nil && percent > 0 && percent <= 100 {
		total = total / 100 * uint64(percent)
	}
	return room{physical: total, virtual: unlimited}
}
