//go:build unix

package session

import (
	"context"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gpnb/gpnb/kernel"
)

func TestMagics(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.Mkdir("a b", 0o755); err != nil {
		t.Fatal(err)
	}
	s := blankSession(t)
	for _, test := range []struct{ code, want string }{ // in order, in one session
		{"%who", `^Nothing is declared`},
		{"%time n := max(1,\n2)\nn + 1", `^Wall time: \S+s\n3$`},
		{"%%time\nok := n > 1\nok", `^Wall time: \S+s\ntrue$`},
		{"%who", `^var n int\nvar ok bool\n$`},
		{"n\n!echo between\nn + 1", `^<2>between\n3$`},
		{"\n%time  missing", `In\[1\]:2:8: undefined: missing`},

		{"!ok", `^false$`},
		{"done := true\n!done", `^false$`},
		{"ok &&\n!ok", `^false$`},
		{"!missing(1)", `undefined: missing`},
		{"`\n!echo\n%who\n`", `^\n!echo\n%who\n$`},
		{"pwd := 1\n!pwd", `^/`},
		{"!echo a | tr a b >&2; exit 3\nn = 0", `^b\nerror: In\[1\]:1: .* exit status 3$`},
		{"n", `^2$`},

		{"%cd a b\n!pwd", `/a b\n.*/a b\n$`},
		{"%cd nowhere", `cannot change to nowhere: no such file`},
		{"%help", `(?s)gp.Read.*Save.*gp.Forecast.*gpnb export.*%reset.*matern32.*co2`},
		{"?math.Hypot", `^func math.Hypot`},
		{"n?", `^var n int$`},
		{"?periodic", `^periodic\(nu`},
		{"?gp.fit", `nothing is called gp.fit; did you mean gp.Fit\?`},
		{"?perodic", `did you mean periodic\?`},
		{"%hlep", `did you mean %help\?`},
		{"%frob", `no magic %frob; there are %cd`},
		{"%reset n", `takes no argument`},
		{"%reset\nn", `undefined: n`},
		{"n := math.Sqrt(4); n", `^2$`},
	} {
		if got := transcribe(t.Context(), s, test.code); !regexp.MustCompile(test.want).MatchString(got) {
			t.Errorf("%q: got %q, want %s", test.code, got, test.want)
		}
	}
}

// interrupter cancels a cell as soon as it prints.
type interrupter struct {
	kernel.Output
	cancel context.CancelFunc
}

func (i interrupter) Write(kernel.Stream, string) { i.cancel() }

func TestAShellCommandCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := blankSession(t).Execute(ctx, kernel.Cell{Code: "!echo; sleep 3600 | cat"}, interrupter{cancel: cancel})
	if err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Errorf("got %v", err)
	}
}

func TestTimesKeepThreeDigits(t *testing.T) {
	for d, want := range map[time.Duration]string{999: "999ns", 1234567: "1.23ms", 12345 * time.Millisecond: "12.3s", time.Hour + 1e9 + 1e8: "1h0m1s"} {
		if got := roughly(d); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
