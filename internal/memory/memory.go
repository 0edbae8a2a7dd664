// Package memory tells how much more memory the process can use, so that a computation
// that cannot fit is refused before the system kills the process.
package memory

import (
	"math"
	"runtime/metrics"
)

// unlimited is the room left by a limit that is absent or cannot be read.
const unlimited = math.MaxUint64

// Available returns the number of bytes that can still be allocated without swapping, and
// whether anything is known about it. It is the least that the machine, the container, Slurm,
// JupyterHub, ulimit and GOMEMLIMIT allow. Free pages of the Go heap count as available;
// garbage counts only once it has been collected.
func Available() (bytes uint64, known bool) {
	return available(systemRoom(), readHeap())
}

// room is how many more bytes the operating system will give the process.
type room struct {
	physical uint64
	virtual  uint64 // address space
}

// heap describes the memory that the Go runtime has mapped.
type heap struct {
	total    uint64
	free     uint64 // unused but resident
	released uint64 // unused and given back, keeping its address space
	limit    uint64 // GOMEMLIMIT
}

func available(system room, h heap) (bytes uint64, known bool) {
	bytes = min(plus(system.physical, h.free), plus(system.virtual, h.free+h.released))
	if h.limit < math.MaxInt64 {
		bytes = min(bytes, minus(h.limit, h.total-h.free-h.released))
	}
	if bytes == unlimited {
		return 0, false
	}
	return bytes, true
}

func readHeap() heap {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/gc/gomemlimit:bytes"},
	}
	metrics.Read(samples)
	value := func(i int) uint64 { return samples[i].Value.Uint64() }
	return heap{total: value(0), free: value(1), released: value(2), limit: value(3)}
}

// plus and minus stop at the ends of the range.
func plus(a, b uint64) uint64  { return a + min(b, unlimited-a) }
func minus(a, b uint64) uint64 { return a - min(a, b) }
