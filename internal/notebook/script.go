package notebook

import (
	"encoding/json"
	"go/scanner"
	"go/token"
	"regexp"
	"strings"
)

// cellMark is the "percent format" that editors and jupytext share.
var cellMark = regexp.MustCompile(`^// ?%%(\s|$)`)

// splitScript cuts Go source into cells. A mark with [markdown] begins a cell
// of prose, which is written as line comments.
func splitScript(source string) []*Cell {
	source = strings.ReplaceAll(source, "\r\n", "\n")
	var cells []*Cell
	add := func(start, end int) {
		text, kind, mark := source[start:end], codeCell, ""
		if cellMark.MatchString(text) {
			mark, text, _ = strings.Cut(text, "\n")
			if strings.Contains(mark, "[markdown]") || strings.Contains(mark, "[md]") {
				kind = markdownCell
			}
		}
		text = strings.TrimLeft(text, "\n")
		line := 1 + strings.Count(source[:end-len(text)], "\n")
		if kind == markdownCell {
			text = commentPrefix.ReplaceAllString(text, "")
		}
		text = strings.TrimRight(text, " \t\n")
		if text != "" {
			cells = append(cells, &Cell{Type: kind, Source: multiline(text), Metadata: tagsIn(mark), line: line})
		}
	}
	start := 0
	for _, mark := range findMarks(source) {
		add(start, mark)
		start = mark
	}
	add(start, len(source))
	return cells
}

var markTags = regexp.MustCompile(`\stags=(\[.*?\])`)

// tagsIn returns the metadata of a mark with jupytext's tags=["a", "b"], or nil.
func tagsIn(mark string) bundle {
	found := markTags.FindStringSubmatch(mark)
	if found == nil || json.Unmarshal([]byte(found[1]), new([]string)) != nil {
		return nil
	}
	return bundle{"tags": json.RawMessage(found[1])}
}

var commentPrefix = regexp.MustCompile(`(?m)^// ?`)

// findMarks returns the offsets of the marks. It scans the source as Go, since
// a line inside a raw string is not one.
func findMarks(source string) []int {
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, []byte(source), nil, scanner.ScanComments)
	var marks []int
	for {
		pos, tok, text := s.Scan()
		if tok == token.EOF {
			return marks
		}
		if at := file.Offset(pos); tok == token.COMMENT && cellMark.MatchString(text) && (at == 0 || source[at-1] == '\n') {
			marks = append(marks, at)
		}
	}
}
