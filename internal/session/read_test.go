package session

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestReadShowsProgressAndStops(t *testing.T) {
	path := filepath.Join(t.TempDir(), "long.csv")
	if err := os.WriteFile(path, []byte("y\n-1\n"+strings.Repeat("1.5\n", 600_000)), 0o600); err != nil {
		t.Fatal(err)
	}
	n := open(t)
	mustRun(t, n, "path := "+strconv.Quote(path), "rows := 0; read := gp.Read")
	stopAt(t, n, "the file", "rows = gp.Read(path).Len()")
	stopAt(t, n, "the file", "rows = read(path).Len()")
	got := mustRun(t, n, `fmt.Sprint(rows, gp.Read(path, gp.Missing(-1, "Ice"), gp.SkipLast(599_999)).Col("y").Floats())`).Text()
	if got != "0 [NaN 1.5]" {
		t.Errorf("got %s", got)
	}
}
