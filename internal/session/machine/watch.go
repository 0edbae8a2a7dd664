package machine

import (
	"fmt"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gpnb/gpnb/internal/session/forge"
)

const (
	// tick is how often running code is made to poll.
	tick = 5 * time.Millisecond

	// A stack doubles as it grows. A goroutine is stopped once its stack has
	// deepStack bytes, which leaves one more doubling below the runtime's limit.
	deepStack = 512 << 20
	maxStack  = 2e9

	// largeAllocation is the size above which free memory is looked up.
	largeAllocation = 64 << 20
)

// A watch makes running code stop by now and then, to be checked for interrupts
// and for using too much memory. While nothing runs, it does nothing.
type watch struct {
	calm    bool // false to make programs poll
	timer   *time.Timer
	holders atomic.Int32
	free    func() uint64
	mu      sync.Mutex // held during an inspection; guards each growth
}

func newWatch(free func() uint64) *watch {
	w := &watch{free: free}
	w.timer = time.AfterFunc(tick, func() { w.setAlert(true) })
	return w
}

func (w *watch) setAlert(on bool) { setFlag(&w.calm, !on) }

// alert reports whether a poll is due. Like programs, it reads the flag without a lock.
//
//go:norace
func (w *watch) alert() bool { return !w.calm }

// hold keeps the alert on, so that every goroutine sees it, until release is called.
func (w *watch) hold() (release func()) {
	w.holders.Add(1)
	w.setAlert(true)
	return func() { w.holders.Add(-1) }
}

// A growth is how the heap has grown during a run.
type growth struct {
	base, last uint64
	steps      int // how often it has been seen to grow by a large allocation
}

// inspect answers an alert. It returns why the calling goroutine must stop, or "".
func (w *watch) inspect(g *growth) string {
	if w.holders.Load() > 0 || !w.mu.TryLock() {
		return ""
	}
	defer w.mu.Unlock()
	w.setAlert(false)
	defer w.timer.Reset(tick)

	if stack := forge.StackSize(); stack >= deepStack || stack >= largeAllocation && 4*stack > w.free() {
		return "stack overflow: the recursion is too deep; check that it ends, or use a loop"
	}
	heap := heapSize()
	if g.base == 0 || heap < g.base {
		g.base, g.last = heap, heap
	}
	if heap < g.last+largeAllocation {
		return ""
	}
	g.last = heap
	g.steps++
	// To grow a buffer or map takes a block a quarter larger than it is. One large step is no trend.
	canGrow := func() bool { return g.last < g.base || w.fitsBlock((g.last-g.base)/4*5) }
	if g.steps < 3 || canGrow() {
		return ""
	}
	debug.FreeOSMemory()
	g.last = heapSize()
	if canGrow() {
		return ""
	}
	return fmt.Sprintf("out of memory: the cell has taken %s, and the %s left is too little to go on; set its large variables to nil",
		size(float64(g.last-g.base)), size(float64(w.free())))
}

// fitsBlock reports whether one block of so many bytes can be allocated. When address
// space is short it must fit in a gap of the heap, whose free bytes lie on both sides of the last block.
func (w *watch) fitsBlock(bytes uint64) bool {
	free := w.free()
	return bytes <= free/3 || bytes <= free && canMap(bytes+2*largeAllocation) // the heap maps in steps
}

// grow panics if a slice or string could not move to a block of so many bytes.
func (w *watch) grow(bytes uint64) {
	if bytes < largeAllocation/4 || w.fitsBlock(bytes) {
		return
	}
	debug.FreeOSMemory()
	if !w.fitsBlock(bytes) {
		panic(plainError(fmt.Sprintf("out of memory: there is no room to grow to %s in one piece; check that the loop ends", size(float64(bytes)))))
	}
}

func heapSize() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// available reports whether so many bytes are free, once garbage has been given back.
func (w *watch) available(bytes uint64) bool {
	if bytes <= w.free() {
		return true
	}
	debug.FreeOSMemory()
	return bytes <= w.free()
}

// reserve panics if an allocation would not fit, as the runtime would end the process.
func (w *watch) reserve(who string, bytes float64) {
	if bytes > largeAllocation && !w.available(uint64(min(bytes, 1<<62))) {
		panic(plainError(fmt.Sprintf("out of memory: %s needs %s and %s is free", who, size(bytes), size(float64(w.free())))))
	}
}

func size(bytes float64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.0f MB", bytes/1e6)
	}
	return fmt.Sprintf("%.1f GB", bytes/1e9)
}
