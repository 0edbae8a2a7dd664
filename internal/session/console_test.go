package session

import (
	"fmt"
	"log"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gpnb/gpnb/internal/session/sessiontest"
)

// timeline lists a cell's events, with neighbouring writes to one stream joined.
func timeline(o sessiontest.Outcome) (events []string) {
	for i, e := range o.Events {
		if i > 0 && o.Events[i-1].Kind == e.Kind && strings.HasPrefix(e.Kind, "std") {
			events[len(events)-1] += e.Text
		} else {
			events = append(events, e.Kind+" "+e.Text)
		}
	}
	return events
}

func TestOutputKeepsItsOrder(t *testing.T) {
	o := mustRun(t, open(t), `import ("log"; "os")
log.SetFlags(0)
fmt.Print("a"); os.Stdout.WriteString("b"); log.Print("c"); show(1, nil, 2); fmt.Fprint(os.Stderr, "d"); os.Stdout.Close(); fmt.Print("e")`)
	want := []string{"stdout ab", "stderr c\n", "display 1", "display 2", "stderr d", "stdout e"}
	if got := timeline(o); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongOutputIsWholeAndValid(t *testing.T) {
	o := mustRun(t, open(t), `fmt.Print(strings.Repeat("€\x00", 200000))`)
	if o.Stdout != strings.Repeat("€\x00", 200000) {
		t.Errorf("%d bytes arrived", len(o.Stdout))
	}
	for _, e := range o.Events {
		if !utf8.ValidString(e.Text) {
			t.Fatal("a character is split between writes")
		}
	}
}

func TestStdinAsksTheFrontEnd(t *testing.T) {
	n := open(t)
	n.Input = []string{"12 abc", "second", "third"}
	o := mustRun(t, n, `import ("bufio"; "os")
var i int; var word string
fmt.Scan(&i, &word)
buf := make([]byte, 99)
fmt.Println(i, word, string(buf[:os.Stdin.Read(buf)-1]))
for lines := bufio.NewScanner(os.Stdin); lines.Scan(); { fmt.Println(lines.Text()) }`)
	if want := "12 abc second\nthird\n"; o.Stdout != want {
		t.Errorf("got %q, want %q", o.Stdout, want)
	}
}

func TestCaptureStdio(t *testing.T) {
	original := os.Stdout
	s, err := New(Options{CaptureStdio: true})
	if err != nil {
		t.Fatal(err)
	}
	fmt.Print("from compiled code")
	log.Print("logged")
	s.console.flush()
	o := (&sessiontest.Notebook{Session: s}).Run(t.Context(), "")
	if err := s.Close(); err != nil || os.Stdout != original {
		t.Errorf("Close gives %v, or does not restore os.Stdout", err)
	}
	if o.Stdout != "from compiled code" || !strings.HasSuffix(o.Stderr, "logged\n") {
		t.Errorf("captured %q and %q", o.Stdout, o.Stderr)
	}
}
