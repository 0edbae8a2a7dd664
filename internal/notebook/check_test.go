package notebook

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// check stores the outputs of one toy script, and checks another against them.
func check(t *testing.T, stored, now string, tags ...string) (string, error) {
	t.Helper()
	n, _ := run(t, "a.go", stored, Options{AllowErrors: true})
	for i, c := range splitScript(now) {
		n.Cells[i].Source = c.Source
		n.Cells[i].Metadata["tags"], _ = encode(tags)
	}
	changes, err := n.Check(t.Context(), toy{}, Options{})
	var lines []string
	for _, c := range changes {
		lines = append(lines, c.Lines...)
	}
	return strings.Join(lines, "|"), err
}

func TestCheckComparesWhatAReaderSees(t *testing.T) {
	for _, test := range []struct{ stored, now, want string }{
		{"print ab", "print a\nbegin 5%\nerase\nprint b", ""},
		{"print 10%\r99%", "print 99%", ""},
		{"show 0.12345", "show 0.12346", ""},
		{"show a\nshow 1.5\nshow z", "show a\nshow 1.6\nshow z", "  a|- 1.5|+ 1.6"},
		{"show a\nwarn careful", "show a", "  a|- stderr: careful"},
		{"print a", "warn a", "- a|+ stderr: a"},
		{"show a\nshow c", "show a\nshow b\nshow c", "  a|+ b"},
		{"html <td>1</td><td>2</td>", `html <td class="x">1</td><td>2</td>`, ""},
		{"html <td>1</td><td>2</td>", "html <td>1</td><td>3</td>", "  [text/html]|- 1  2  |+ 1  3  "},
		{`html <img src="data:image/png;base64,AA==">`, `html <img src="data:image/png;base64,AQ==">`, "picture 1: the stored one cannot be read: unexpected EOF"},
		{"png a", "show a", "- [image/png]"},
		{"fail In[7]:1: no", "fail In[1]:1: no", ""},
		{"fail no", "fail never", "- error: no|+ error: never"},
		{"fail no", "clear", "- error: no"},
	} {
		if got, err := check(t, test.stored, test.now, "raises-exception"); got != test.want || err != nil {
			t.Errorf("%q to %q: got %q, %v; want %q", test.stored, test.now, got, err, test.want)
		}
	}
}

func TestACellThatVariesKeepsItsForm(t *testing.T) {
	const table = "html <thead><tr><th>%s</th></tr></thead><tr><td>%s</td></tr>"
	for _, test := range []struct{ stored, now, want string }{
		{"print best 0.5 of 998", "print best -1.2e-07 of 1,002", ""},
		{"print best 0.5", "print best NaN", "- best 0.5|+ best NaN"},
		{"png one", "png other", ""},
		{"png one", "clear", "- [image/png]"},
		{fmt.Sprintf(table, "cov", "se"), fmt.Sprintf(table, "cov", "rq"), ""},
		{fmt.Sprintf(table, "cov", "se"), fmt.Sprintf(table, "bic", "se"), "  [text/html]|- cov  |+ bic  "},
	} {
		if got, err := check(t, test.stored, test.now, variesTag); got != test.want || err != nil {
			t.Errorf("%q to %q: got %q, %v; want %q", test.stored, test.now, got, err, test.want)
		}
	}
}

func TestCheckStopsAtAFailure(t *testing.T) {
	got, err := check(t, "show 1\n// %%\nshow 2\n// %%\nshow 3", "show 9\n// %%\nfail claim\n// %%\nshow 3")
	if failure, ok := errors.AsType[*CellError](err); !ok || failure.Count != 2 || got != "- 1|+ 9" {
		t.Errorf("got %q, %v", got, err)
	}
	n, _ := read(t, "a.go", "show 1")
	if _, err := n.Check(t.Context(), toy{}, Options{}); !errors.Is(err, ErrNotRun) {
		t.Errorf("without stored outputs, got %v", err)
	}
}

func TestANotebookSavedByJupyterChecks(t *testing.T) {
	n, err := read(t, "a.ipynb", `{"nbformat":4,"cells":[{"cell_type":"code","execution_count":9,"source":"print ab\nshow c","outputs":[
		{"output_type":"stream","name":"stdout","text":"a"},
		{"output_type":"display_data","data":{}},
		{"output_type":"stream","name":"stdout","text":["b"]},
		{"output_type":"display_data","data":{"text/html":"<style>.f3 > p {}</style><div class=f3></div>"}},
		{"output_type":"display_data","data":{"text/plain":["c"],"`+widgetMIME+`":{"model_id":"f3"}}}]}]}`)
	if err != nil {
		t.Fatal(err)
	}
	if changes, err := n.Check(t.Context(), toy{}, Options{}); changes != nil || err != nil {
		t.Errorf("got %v, %v", changes, err)
	}
}

func TestRounding(t *testing.T) {
	for want, pairs := range map[bool][]string{
		true: {
			"1.7029|1.7030", "0.99999|1.0000", "5|4.9999", "1.234e-05|1.235e-05", "-0.00|0.00", "[ 0.000 1]|[-0.000 1]",
			"0.30000000000000004|0.3", "off by 2.2e-16|off by 0", "1 2 3e-17|1 2 -4e-16", "x    1.5|x 1.5",
			"Wall time: 950ms|Wall time: 1m3.2s", "(12.5µs)|(2s)", "took 0.12 s|took 3 s", "done in 2 seconds.|done in 10.5 seconds.",
		},
		false: {
			"0.956|0.957", "1.7029|1.7031", "1.7029|-1.7029", "0.1|0.2", "1e-05|2e-05", "1.5e+10|1.5e+11", "1e999|2e999",
			"20000 rows|20001 rows", "12345678901234567890|12345678901234567891", "2020-03-01|2020-03-02",
			"1700000000.25|1700000100.25", "3e-14 5e-15|3e-14 6e-15", "0.5|NaN", "1 2|1 2 3", "a b|ab", "fitted|fixed",
			"se(l=30s)|se(l=31s)", "the 1990s|the 1980s", "at 20 ms|at 30 ms", "2 steps|3 steps",
		},
	} {
		for _, pair := range pairs {
			a, b, _ := strings.Cut(pair, "|")
			if sameToRounding([]string{a})(a, b) != want || sameToRounding([]string{b})(b, a) != want {
				t.Errorf("%q and %q: want the same: %v", a, b, want)
			}
		}
	}
}

func TestALongDiffIsCut(t *testing.T) {
	var old, now, alternate []string
	for i := range 500 {
		old, now = append(old, fmt.Sprint("a", i)), append(now, strings.Repeat("b", 999))
		alternate = append(alternate, fmt.Sprint("a", i*(i%2)))
	}
	for _, other := range [][]string{now, alternate} {
		got := strings.Join(diff(old, other, func(a, b string) bool { return a == b }), "\n")
		if len(got) > 3000 || !strings.Contains(got, "- a") || !strings.Contains(got, "+ ") || !strings.Contains(got, " more") {
			t.Errorf("got %s", got)
		}
	}
}
