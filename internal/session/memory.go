package session

import (
	"os"
	"strconv"
	"strings"
)

// freeMemory returns how many more bytes the machine and the container allow,
// or a generous guess where the system does not say.
func freeMemory() uint64 {
	free := uint64(64 << 30)
	if kB, ok := numberIn("/proc/meminfo", "MemAvailable:"); ok {
		free = kB << 10
	}
	limit, limited := numberIn("/sys/fs/cgroup/memory.max", "")
	if used, ok := numberIn("/sys/fs/cgroup/memory.stat", "anon "); ok && limited {
		free = min(free, limit-min(used, limit))
	}
	return free
}

// numberIn returns the number that follows a label in a file.
func numberIn(path, label string) (uint64, bool) {
	data, _ := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(data), label)
	for word := range strings.FieldsSeq(rest) {
		n, err := strconv.ParseUint(word, 10, 64)
		return n, err == nil
	}
	return 0, false
}
