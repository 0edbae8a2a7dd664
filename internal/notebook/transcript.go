package notebook

import (
	"encoding/json"
	"html"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A transcript is a cell's outputs laid out for comparison.
type transcript struct {
	plain    []string // the lines that a terminal would show
	rich     []string // the lines of every other format
	form     []string // what stays when the numbers vary
	pictures []string // in base64
}

// A live widget is saved as a random id, beside its still picture.
const widgetMIME = "application/vnd.jupyter.widget-view+json"

func transcribe(outputs []*Output) transcript {
	var t transcript
	for _, o := range outputs {
		switch o.Type {
		case streamOutput:
			prefix := ""
			if o.Stream != "stdout" {
				prefix = o.Stream + ": "
			}
			t.addText(prefix, string(o.Text))
		case errorOutput:
			if o.ErrorText != nil {
				t.addText("error: ", cellPlace.ReplaceAllString(*o.ErrorText, "In[…]"))
			}
		default:
			t.addDisplay(o.Data)
		}
	}
	return t
}

// cellPlace changes with the order in which the cells were run.
var cellPlace = regexp.MustCompile(`In\[\d+\]`)

func (t *transcript) addText(prefix, text string) {
	for _, line := range linesOf(text) {
		t.plain, t.form = append(t.plain, prefix+line), append(t.form, prefix+line)
	}
}

func (t *transcript) addDisplay(data bundle) {
	plain, _ := data.text("text/plain")
	formats := slices.DeleteFunc(slices.Sorted(maps.Keys(data)), func(mime string) bool {
		return mime == "text/plain" || mime == widgetMIME
	})
	// Markup that shows nothing, such as the styles that come with a widget.
	if markup, ok := data.text("text/html"); ok && len(data) == 1 && visibleLines(markup) == nil && !drawing.MatchString(markup) {
		return
	}
	if len(formats) == 0 {
		t.addText("", plain)
		return
	}
	t.plain = append(t.plain, linesOf(plain)...)
	for _, mime := range formats {
		t.rich, t.form = append(t.rich, "["+mime+"]"), append(t.form, "["+mime+"]")
		text, isText := data.text(mime)
		switch {
		case mime == "image/png":
			t.pictures = append(t.pictures, text)
		case mime == "text/html":
			t.rich = append(t.rich, visibleLines(text)...)
			for _, picture := range inlinePNG.FindAllStringSubmatch(text, -1) {
				t.rich, t.pictures = append(t.rich, "[image/png]"), append(t.pictures, picture[1])
			}
			for _, head := range tableHead.FindAllString(text, -1) {
				t.form = append(t.form, visibleLines(head)...)
			}
		case isText:
			t.rich = append(t.rich, linesOf(text)...)
		default:
			t.rich = append(t.rich, jsonLines(data[mime])...)
		}
	}
}

func linesOf(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(asOnScreen(text), "\n"), "\n")
}

// jsonLines spells a value in one way, whichever program saved it.
func jsonLines(raw json.RawMessage) []string {
	var value any
	if json.Unmarshal(raw, &value) == nil {
		raw, _ = encode(value) // what was decoded encodes
	}
	return linesOf(string(raw))
}

var (
	tableHead = regexp.MustCompile(`(?is)<thead\b.*?</thead>`)
	endOfLine = regexp.MustCompile(`(?i)</(tr|div|p|li|h\d)>|<br\s*/?>`)
	endOfCell = regexp.MustCompile(`(?i)</t[dh]>`)
	unseen    = regexp.MustCompile(`(?is)<style\b.*?</style>|<script\b.*?</script>|<[^>]*>`)
	drawing   = regexp.MustCompile(`(?i)<(img|svg)\b`)
	inlinePNG = regexp.MustCompile(`<img\b[^>]*data:image/png;base64,([\w+/=]+)`)
)

// visibleLines returns the text of some HTML, with a line for each row of a table.
func visibleLines(markup string) []string {
	markup = endOfCell.ReplaceAllString(endOfLine.ReplaceAllString(markup, "\n"), "  ")
	var lines []string
	for _, line := range linesOf(html.UnescapeString(unseen.ReplaceAllString(markup, ""))) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
