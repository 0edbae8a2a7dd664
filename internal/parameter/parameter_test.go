package parameter_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/parameter"
	"github.com/gpnb/gpnb/internal/session"
)

const declarations = `type level float32
earlier := 1
// %% tags=["parameters"]
n, x, ok, label, wait := 1, 0.5, false, "a", time.Second
var (small uint8; high level; xs []float64; named map[string][]string; m *gp.Model)
const fixed = 1
func f() { inner := 1 }
// %%
`

// run returns what an expression shows after the settings, or the error.
func run(t *testing.T, script string, settings ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "script.go")
	if err := os.WriteFile(path, []byte(script), 0o666); err != nil {
		t.Fatal(err)
	}
	n, err := notebook.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := parameter.Inject(n, settings); err != nil {
		return err.Error()
	}
	s, err := session.New(session.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var stdout strings.Builder
	if err := n.Run(t.Context(), s, notebook.Options{Stdout: &stdout}); err != nil {
		t.Fatal(err)
	}
	return strings.TrimSuffix(stdout.String(), "\n")
}

func TestValuesTakeTheTypesOfTheirVariables(t *testing.T) {
	for setting, want := range map[string]string{
		"n=-08":                 "-8",
		"x=3":                   "3",
		"x=0.1234567890123456":  "0.1234567890123456",
		"x=-inf":                "-Inf",
		"high=NaN":              "NaN",
		"high=0.1":              "0.1",
		"ok=True":               "true",
		"small=255":             "255",
		"wait=1h30m":            "1h30m0s",
		"xs=[1, 2.5]":           "[1 2.5]",
		`named={"a": ["b\"}"]}`: `map[a:[b"}]]`,
		"label=12":              "12",
		"label=":                "",

		"label=\"; panic(1); \"`\n!ls\n%reset": "\"; panic(1); \"`\n!ls\n%reset",
	} {
		name, _, _ := strings.Cut(setting, "=")
		if got := run(t, declarations+"fmt.Println("+name+")", setting); got != want {
			t.Errorf("%s gives %q, not %q", setting, got, want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for settings, want := range map[string]string{
		"n=1.5":       `parameter n: its type is int, and "1.5" is not a whole number`,
		"x=math.Pi":   `"math.Pi" is not a number`,
		"small=256":   "out of range for its type, uint8",
		"wait=5":      "a duration such as 90s",
		"xs=1,2":      "is not JSON such as [1, 1]",
		"xs=[1,null]": "is not JSON such as [1, 1]",
		"fixed=2":     "it is a constant",
		"m=1":         "its type is *gplib.Model",
		"inner=1":     `there is no parameter "inner"; there are n (int), x (float64), ok (bool)`,
		"earlier=1":   "there is no parameter",
		"n":           "has no value",
		"n=1 x=1 n=2": "n is given twice",
	} {
		if got := run(t, declarations, strings.Fields(settings)...); !strings.Contains(got, want) {
			t.Errorf("%s gives %q, not %q", settings, got, want)
		}
	}
	if got := run(t, "n := 1", "n=2"); !strings.Contains(got, `no cell is tagged "parameters"`) {
		t.Error(got)
	}
}
