package export_test

import (
	"bufio"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/export"
	"github.com/gpnb/gpnb/internal/export/exporttest"
	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/prelude"
)

func TestAProgramReadsAsIfWrittenByHand(t *testing.T) {
	p := exporttest.Translate(t, `// %% [markdown]
// # Cars
// How speed bears on stopping.
// %% tags=["parameters"]
cov := "se + noise" // the covariance
// %% [markdown]
// Fit one column to another.
// %%
// fit fits the braking distance.
func fit(t *table.Table) (*gp.Model, error) {
	return gp.Fit(cov, t.Col("speed"), t.Col("distance"))
}
// %% [markdown]
// ## The fit
// %%
m := fit(gp.Read("cars.csv")) // a second or so
show(m, m.Plot())
`)
	want, err := os.ReadFile("testdata/cars.txt")
	if err != nil {
		t.Fatal(err)
	}
	if p.Files["main.go"] != string(want) {
		t.Errorf("got\n%s", p.Files["main.go"])
	}
	if support := p.Files["support.go"]; strings.Count(support, "\nfunc ") != 2 || p.Notes != nil {
		t.Errorf("with the notes %q, it has more than it uses:\n%s", p.Notes, support)
	}
}

func TestTheGuideShowsWhatIsWritten(t *testing.T) {
	block := func(language string) string {
		_, rest, _ := strings.Cut(readFile(t, "../../docs/guide/programs.md"), "```"+language+"\n")
		text, _, _ := strings.Cut(rest, "```")
		return text
	}
	got := strings.ReplaceAll(exporttest.Translate(t, block("go")).Files["main.go"], "\n\t", "\n")
	if block("text") == "" || !strings.Contains(got, block("text")) {
		t.Errorf("got\n%s", got)
	}
}

func TestNewVariablesAreNamedForWhatTheyHold(t *testing.T) {
	p := exporttest.Translate(t, `import ("encoding/json"; "os")
t := gp.Data("iris")
m := gp.Fit("se", t.Col("Petal.Length"), t.Col("bodyMass"))
fmt.Println(m.Param("0.sf"), os.ReadFile("in/notes.txt"), json.Marshal(1))`)
	for _, name := range []string{"petalLengthColumn", "bodyMassColumn", "sfParam", "notesBytes", "data"} {
		if !strings.Contains(p.Files["main.go"], "\t"+name+", err :=") {
			t.Errorf("no %s in\n%s", name, p.Files["main.go"])
		}
	}
}

func TestWhatAProgramCannotDoIsNamed(t *testing.T) {
	p := exporttest.Translate(t, `!rm -r "*/ x"
?gp.Fit
// %%
for i := range 3 { clearOutput(); showAs("i", i) }
// %% tags=["raises-exception"]
missing()
// %% tags=["skip-execution"]
os.Exit(1)
// %%
gp.Explore("se", []float64{1, 2}, []float64{1, 2})
type T int
T(1)
// %%
func (T) MarshalJSON() ([]byte, error) { return nil, nil }
// %% tags=["parameters"]
const n = 1
`)
	wants := []string{
		`cell 1, from line 1, has a shell command, which is left out: !rm -r "*/ x"`,
		"cell 1, from line 1, has a magic, which is left out: ?gp.Fit",
		"cell 2, from line 4, has clearOutput", "cell 2, from line 4, has showAs",
		"cell 3, from line 6, is tagged raises-exception", "cell 4, from line 10, has sliders",
		"cell 5, from line 14, declares T.MarshalJSON, which only", "cell 6, from line 16, has the parameter n, which gets no flag",
	}
	for _, want := range wants {
		starts := func(note string) bool { return strings.HasPrefix(note, want) }
		if !slices.ContainsFunc(p.Notes, starts) || !strings.Contains(p.Files["main.go"], "// Note: "+want) {
			t.Errorf("%q is not in both %q and\n%s", want, p.Notes, p.Files["main.go"])
		}
	}
	if len(p.Notes) != len(wants) {
		t.Errorf("the notes are %q", p.Notes)
	}
}

func TestEachCellOfANotebookBeginsALine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "v2.ipynb")
	if err := exporttest.Read(t, "fmt.Printf(\"%.1f\", 1.5)\n// %%\nfmt.Print(2)\n// %%\nfmt.Print(3, 4)\n// %%\nfmt.Print(\"5\\n\")").Save(path); err != nil {
		t.Fatal(err)
	}
	n, err := notebook.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	p, err := export.Translate(n, ".")
	if err != nil {
		t.Fatal(err)
	}
	const want = `fmt.Printf("%.1f\n", 1.5) fmt.Println(2) fmt.Print(3, 4) fmt.Println() fmt.Print("5\n") return nil`
	if !strings.Contains(strings.Join(strings.Fields(p.Files["main.go"]), " "), want) {
		t.Errorf("got\n%s", p.Files["main.go"])
	}
	if p.Name != "notebook-v2" { // v2 alone would be a major version
		t.Errorf("the program is named %s", p.Name)
	}
}

func TestProseStaysAComment(t *testing.T) {
	p := exporttest.Translate(t, "// %% [markdown]\n// +build ignore\n//go:build ignore\n// a\x00b\rpanic(1) */ \xff\uFEFF\n// %%\n1")
	if got := p.Files["main.go"]; regexp.MustCompile(`(?m)^\s*(//go:|// \+build|panic)`).MatchString(got) {
		t.Errorf("got\n%s", got)
	}
}

func TestRefusals(t *testing.T) {
	for script, want := range map[string]string{
		"x := 1\n// %%\n\nx\nx.y":  "cell 2, from line 4, does not compile:\nIn[2]:2:3: x.y undefined",
		"os.Exit(1)":               `import "os"`,
		"%time x :=\n  missing":    "In[1]:2:3: undefined: missing",
		"1\n%tim 2":                "In[1]:2: there is no magic %tim",
		"// %% [markdown]\n// One": "no cell of code",
		"import \"encoding/binary\"\norder := binary.BigEndian\nfunc f() any { return order }":  "at its line 2, order needs",
		"type T int\nfunc (T) M() {}\nvar _ interface{ M() } = T(0)\n// %%\nfunc (T) M(int) {}": "compile, but not as one program",
	} {
		if _, err := export.Translate(exporttest.Read(t, script), "."); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, not %q", script, err, want)
		}
	}
}

func TestProgramsAtTheCommandLine(t *testing.T) {
	scripts := []string{
		`usual := []float64{1, 2, 3}
// %% tags=["parameters"]
type level float64
n, label, wait := 1, "a", time.Second
var high level // how high
xs, weights := usual, map[string]int8{"old": 1}
var h uint8
// %%
func all() { fmt.Println(n, label, wait, high, xs, weights) }
all()
fmt.Println(usual, h)`,
		`import "os"
%cd data
%time text := os.ReadFile(
	"a.txt")
%%time
string(text)`,
		`func wait(ctx interface{ Done() <-chan struct{} }) { <-ctx.Done() }
x := []float64{1, 2, 3, 4, 5, 6}
calls := 0
study := gp.Minimize(func(x float64) float64 {
	if calls++; calls == 3 { fmt.Println("waiting"); wait(ctx) }
	return x
}, []float64{0, 1})
fmt.Println("went on with", len(study.Y), x)`,
	}
	var programs []*export.Program
	for _, script := range scripts {
		programs = append(programs, exporttest.Translate(t, script))
	}
	batch := exporttest.Build(t, programs)

	t.Run("parameters are flags", func(t *testing.T) {
		for args, want := range map[string]string{
			"": "1 a 1s 0 [1 2 3] map[old:1]\n",
			`-n 2 -label b -wait 1m -high -0.5 -xs [7] -weights {"new":2}`: "2 b 1m0s -0.5 [7] map[new:2]\n",
			"-n -010 -h 09 -xs [7]": "-10 a 1s 0 [7] map[old:1]\n[1 2 3] 9\n",
			"-h 256":                "not a whole number of type uint8",
			"-n 0x10":               "not a whole number",
			"-xs [1,null]":          "it has a null",
			"-help":                 "how high",
			"-n 1.5":                `invalid value "1.5" for flag -n`,
			"n=2":                   `unexpected argument "n=2"`,
			"-xs 1,2":               "for flag -xs",
		} {
			if got := batch.Run(t, 0, ".", strings.Fields(args)...); !strings.Contains(got.Stdout+got.Stderr, want) {
				t.Errorf("%s gives %+v, not %q", args, got, want)
			}
		}
	})
	t.Run("magics keep their meaning", func(t *testing.T) {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, "data", "a.txt"), "read")
		if got := batch.Run(t, 1, dir); !regexp.MustCompile(`^Wall time: .+s\nread\nWall time: .+s\n$`).MatchString(got.Stdout) {
			t.Errorf("got %+v", got)
		}
	})
	t.Run("Ctrl-C does not pass a partial result on", func(t *testing.T) {
		if runtime.GOOS == "windows" {
			t.Skip("no process can send it there")
		}
		var stderr strings.Builder
		cmd := batch.Command(t, 2)
		cmd.Stderr = &stderr
		stdout, _ := cmd.StdoutPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		lines := bufio.NewScanner(stdout)
		lines.Scan()
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		wentOn := lines.Scan()
		if err := cmd.Wait(); err == nil || wentOn || !strings.Contains(stderr.String(), "context canceled") {
			t.Errorf("it ends with %v, %q and %q", err, lines.Text(), &stderr)
		}
	})
}

// The go command reads go.mod and go.sum and compiles nothing, so this is quick.
func TestAModuleHasWhatAnyImportNeeds(t *testing.T) {
	script := ""
	for _, path := range prelude.New().Paths() {
		script += "import _ \"" + path + "\"\n"
	}
	dir := t.TempDir()
	if _, err := exporttest.Translate(t, script).Write(dir); err != nil {
		t.Fatal(err)
	}
	if packages := exporttest.Go(t, dir, "list", "-deps", "."); !strings.Contains(packages, "gpnb/gplib\n") {
		t.Errorf("it has the packages\n%s", packages)
	}
	if goMod := readFile(t, filepath.Join(dir, "go.mod")); strings.Contains(goMod, "yaegi") {
		t.Errorf("it requires the interpreter:\n%s", goMod)
	}
}
