package session

import (
	"fmt"
	"runtime"
	"testing"
	"weak"
)

func TestRerunFreesWhatItReplaces(t *testing.T) {
	// The cell also leaves a function and a closure, which keep its code alive.
	const cell = "func fit() *[1024]byte { return new([1024]byte) }\nm := fit()\nn := len(m)\nsize := func() int { return n }"
	for _, next := range []string{cell, "m := fit()", "m := 0", "m = nil"} {
		n := open(t)
		mustRun(t, n, cell)
		old := weak.Make(n.Session.(*Session).Scope().Variable("m").Addr.Elem().Interface().(*[1024]byte))
		if runtime.GC(); old.Value() == nil {
			t.Fatal("a variable does not keep its value")
		}
		mustRun(t, n, next)
		eventually(t, next+" to free the value", func() bool { runtime.GC(); return old.Value() == nil })
	}
}

// Allocation stands in for time, which a test cannot measure reliably.
func TestCostOfACellIsFlat(t *testing.T) {
	n := open(t)
	count := 0
	run := func(cells int) (allocated, retained int64) {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		for range cells {
			count++
			mustRun(t, n, fmt.Sprintf("func f(x int) int { return x + %d }\nv%[1]d := f(1)\nv%[1]d", count))
		}
		runtime.GC()
		runtime.ReadMemStats(&after)
		return int64(after.TotalAlloc-before.TotalAlloc) / int64(cells), (int64(after.HeapAlloc) - int64(before.HeapAlloc)) / int64(cells)
	}
	early, _ := run(100)
	_, retained := run(1800)
	late, _ := run(100)
	t.Logf("bytes for each cell: %d allocated at first, %d after 1,900 cells, %d retained", early, late, retained)
	if late > early*5/4 || retained > 8<<10 {
		t.Error("the cost grows with the notebook")
	}
}
