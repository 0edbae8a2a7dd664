package export

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const commentWidth = 92

var (
	headingLine = regexp.MustCompile(`^#{1,6} +(.+)`)
	listMarker  = regexp.MustCompile(`^ *([-*+]|\d+\.) `)
	inlineData  = regexp.MustCompile(`data:[\w/+.-]+;base64,[\w+/=]+`)
	nonWord     = regexp.MustCompile(`[^a-z0-9]+`)
)

// comment returns Markdown as line comments. Prose is wrapped; tables and code are not.
func comment(markdown string) string {
	var b strings.Builder
	for line, isCode := range markdownLines(inlineData.ReplaceAllString(markdown, "data:…")) {
		lines := []string{line}
		if !isCode && !strings.HasPrefix(line, "|") {
			lines = wrap(line)
		}
		for _, line := range lines {
			b.WriteString(commentLine(line))
		}
	}
	return b.String()
}

// quotedCode returns code as line comments, set in.
func quotedCode(code string) string {
	var b strings.Builder
	for line := range strings.SplitSeq(strings.TrimSpace(code), "\n") {
		b.WriteString(commentLine("\t" + line))
	}
	return b.String()
}

// commentLine keeps text from being a directive: a space follows the slashes, and gofmt would
// make one of a line that begins with +build.
func commentLine(text string) string {
	if strings.HasPrefix(strings.TrimSpace(text), "+build") {
		text = `\` + strings.TrimSpace(text)
	}
	return strings.TrimRight("// "+printable(text), " \t") + "\n"
}

// markdownLines yields each line, and whether it is in a block of code.
func markdownLines(markdown string) func(func(line string, isCode bool) bool) {
	return func(yield func(string, bool) bool) {
		fenced := false
		for line := range strings.SplitSeq(strings.Trim(markdown, "\n"), "\n") {
			fence := strings.HasPrefix(strings.TrimSpace(line), "```")
			if !yield(line, fenced || fence || strings.HasPrefix(line, "    ") || strings.HasPrefix(line, "\t")) {
				return
			}
			fenced = fenced != fence
		}
	}
}

func wrap(line string) (lines []string) {
	if utf8.RuneCountInString(line) <= commentWidth {
		return []string{line}
	}
	current := listMarker.FindString(line)
	indent := strings.Repeat(" ", len(current))
	for i, word := range strings.Fields(line[len(current):]) {
		switch {
		case i == 0:
			current += word
		case utf8.RuneCountInString(current+word) >= commentWidth:
			lines = append(lines, current)
			current = indent + word
		default:
			current += " " + word
		}
	}
	return append(lines, current)
}

// printable replaces what Go source cannot hold, or what would end a line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' || r == '\uFEFF' {
			return ' '
		}
		return r
	}, text)
}

// lastHeading returns the last heading in some Markdown, or else the one before.
func lastHeading(markdown, before string) string {
	for line, isCode := range markdownLines(markdown) {
		if found := headingLine.FindStringSubmatch(line); found != nil && !isCode {
			before = found[1]
		}
	}
	return before
}

// topic returns "forecasting" for the heading "4. Forecasting, and how far to trust it".
func topic(heading string) string {
	heading = strings.TrimLeft(heading, "0123456789.:) ")
	if end := strings.IndexAny(heading, ",:;("); end > 0 {
		heading = heading[:end]
	}
	return slug(heading)
}

// slug returns the first few words of a text, fit for the name of a file.
func slug(text string) string {
	words := strings.Fields(nonWord.ReplaceAllString(strings.ToLower(text), " "))
	name := strings.Join(words[:min(len(words), 8)], "-")
	return strings.TrimRight(name[:min(len(name), 60)], "-")
}
