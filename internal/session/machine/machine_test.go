package machine

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/prelude"
)

// small returns a machine whose heap may grow to 300 MB.
func small(t *testing.T) *Machine {
	t.Helper()
	const limit = 300 << 20
	m, err := New(Config{
		Library: prelude.New(), Stdin: strings.NewReader(""), Stderr: io.Discard, Result: func([]any) {},
		FreeMemory: func() uint64 { return limit - min(heapSize(), limit) },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(m.Close)
	return m
}

func TestMemoryRunsOutGently(t *testing.T) {
	m := small(t)
	for _, c := range []struct{ code, want string }{
		{"func down(n int) int { return down(n+1) + 1 }\ndown(0)", "stack overflow"},
		{"func copies(a [1 << 8]int) int { return copies(a) + 1 }\ncopies([1 << 8]int{})", "stack overflow"},
		{"type loop int\nfunc (l loop) String() string { return fmt.Sprint(l) }\nfmt.Sprint(loop(0))", "stack overflow"},
		{"type self struct{ fmt.Stringer }\ns := &self{}\ns.Stringer = s\nfmt.Sprint(s)", "stack overflow"},
		{"func() { for all := [][]byte{}; len(all) < 2000; { all = append(all, make([]byte, 1<<20)); time.Sleep(time.Microsecond) } }()", "out of memory"},
	} {
		err := m.Execute(t.Context(), 1, c.code)
		if f := new(Failure); !errors.As(err, &f) || f.Kind != Exhausted || !strings.HasPrefix(f.Message, c.want) || f.Trace[0].Line == 0 {
			t.Errorf("%s\nends with %v", c.code, err)
		}
	}
	const garbage = "for range 1000 { _ = make([]byte, 1<<20) }"
	if err := m.Execute(t.Context(), 1, garbage); err != nil {
		t.Errorf("garbage counts as used: %v", err)
	}
}

func TestGrowthThatWouldNotFitIsRefused(t *testing.T) {
	m := small(t)
	for _, code := range []string{
		"\nfunc() { s := strings.Repeat(\"x\", 160<<20); s += s }()",
		"\nfunc() { s := make([]byte, 160<<20); s = append(s, s...) }()",
		"\nfunc() { s := make([]int32, 40<<20); s = append(s, 1) }()",
	} {
		err := m.Execute(t.Context(), 1, code)
		if err == nil || !strings.Contains(err.Error(), "In[1]:2: panic: out of memory: there is no room to grow") {
			t.Errorf("%s\nends with %v", code, err)
		}
	}
}
