package kernel

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// historySession numbers the only session that a kernel remembers: its own.
const historySession = 1

// A history holds the cells that were run with store_history.
type history struct {
	entries []historyEntry
}

type historyEntry struct {
	line   int
	input  string
	output *string // nil if the cell had no result
}

// count is the execution count: the n of the latest In[n].
func (h *history) count() int { return len(h.entries) }

func (h *history) add(code string) {
	h.entries = append(h.entries, historyEntry{line: len(h.entries) + 1, input: code})
}

func (h *history) setOutput(text string) { h.entries[len(h.entries)-1].output = &text }

type historyRequest struct {
	Output  bool   `json:"output"`
	Access  string `json:"hist_access_type"`
	Session int    `json:"session"`
	Start   int    `json:"start"`
	Stop    int    `json:"stop"`
	N       *int   `json:"n"`
	Pattern string `json:"pattern"`
	Unique  bool   `json:"unique"`
}

func (h *history) reply(_ context.Context, req request) (object, error) {
	query := historyRequest{Pattern: "*"}
	if err := req.parse(&query); err != nil {
		return nil, err
	}
	var found []historyEntry
	switch query.Access {
	case "range":
		found = h.between(query)
	case "tail":
		found = last(h.entries, query.N)
	case "search":
		found = last(h.search(query), query.N)
	default:
		return nil, &Error{Name: "BadRequest", Value: fmt.Sprintf("unknown hist_access_type %q; use range, tail or search", query.Access)}
	}
	rows := [][3]any{}
	for _, e := range found {
		row := [3]any{historySession, e.line, e.input}
		if query.Output {
			row[2] = [2]any{e.input, e.output}
		}
		rows = append(rows, row)
	}
	return object{"status": "ok", "history": rows}, nil
}

// between returns the lines from Start up to, but without, Stop. Session 0 is
// the current one, and a Stop of 0 is the end.
func (h *history) between(query historyRequest) []historyEntry {
	if query.Session != 0 && query.Session != historySession {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(h.entries), func(e historyEntry) bool {
		return e.line < query.Start || query.Stop > 0 && e.line >= query.Stop
	})
}

var globToRegexp = strings.NewReplacer(`\\`, `\\`, `\*`, `.*`, `\?`, `.`)

// search matches whole inputs against a glob. Of equal inputs, Unique keeps the latest.
func (h *history) search(query historyRequest) []historyEntry {
	glob := regexp.MustCompile(`(?s)^` + globToRegexp.Replace(regexp.QuoteMeta(query.Pattern)) + `$`)
	var found []historyEntry
	seen := make(map[string]bool)
	for _, e := range slices.Backward(h.entries) {
		if glob.MatchString(e.input) && !seen[e.input] {
			found = append(found, e)
			seen[e.input] = query.Unique
		}
	}
	slices.Reverse(found)
	return found
}

func last(entries []historyEntry, n *int) []historyEntry {
	if n == nil || *n < 0 || *n > len(entries) {
		return entries
	}
	return entries[len(entries)-*n:]
}
