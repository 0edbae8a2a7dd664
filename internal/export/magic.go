package export

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/internal/session"
)

// writeMagic writes what a magic means in a program, or a note that it means nothing.
func (t *translator) writeMagic(out *layout, s *section, m session.Piece) {
	out.returned = false
	switch {
	case m.Magic == "%time" || m.Magic == "%%time":
		start, time := t.names.fresh("start"), t.names.pkg("time")
		fmt.Fprintf(&out.body, "%s := %s.Now()\n", start, time)
		t.writePieces(out, s, m.Timed)
		fmt.Fprintf(&out.body, "%s.Println(\"Wall time:\", %s.Since(%s))\n", t.names.pkg("fmt"), time, start)
	case m.Magic == "%cd" && m.Argument != "":
		t.RelativePaths = true
		fmt.Fprintf(&out.body, "%s(%s.Chdir(%s))\n", t.must(0), t.names.pkg("os"), t.folder(m.Argument))
	case m.Magic == "%reset":
		out.body.WriteString(t.note(s, "has %%reset: what later cells declare is new, but earlier goroutines run on"))
	case m.Magic == "!":
		out.body.WriteString(t.note(s, "has a shell command, which is left out: %s", m.Text))
	default:
		out.body.WriteString(t.note(s, "has a magic, which is left out: %s", m.Text))
	}
}

// folder returns Go for the argument of %cd.
func (t *translator) folder(dir string) string {
	if unquoted, err := strconv.Unquote(dir); err == nil {
		dir = unquoted
	}
	if dir != "~" && !strings.HasPrefix(dir, "~/") {
		return strconv.Quote(dir)
	}
	return fmt.Sprintf("%s.Join(%s(%s.UserHomeDir()), %q)", t.names.pkg("path/filepath"), t.must(1), t.names.pkg("os"), strings.TrimPrefix(dir[1:], "/"))
}
