package notebook

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"go/scanner"
	"go/token"
	"html"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed page.css
var pageStyle string

// The policy keeps any script in a notebook's HTML from running.
const pageHead = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src * data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s</style>
</head>
<body>
<main>
`

// page returns the notebook as HTML that needs no other file, network or script.
func (n *Notebook) page() []byte {
	var page bytes.Buffer
	fmt.Fprintf(&page, pageHead, html.EscapeString(n.title()), pageStyle)
	for _, c := range n.Cells {
		prose := markdown{dir: filepath.Dir(n.path), attachments: c.Attachments}
		switch {
		case strings.TrimSpace(string(c.Source)) == "":
		case c.Type == markdownCell:
			fmt.Fprintf(&page, "<section class=\"prose\">\n%s</section>\n", prose.render(string(c.Source)))
		case c.Type == rawCell:
			fmt.Fprintf(&page, "<section>%s</section>\n", preformatted("raw", string(c.Source)))
		default:
			page.WriteString(`<section class="cell">`)
			if c.Count != nil {
				fmt.Fprintf(&page, `<span class="count">[%d]</span>`, *c.Count)
			}
			fmt.Fprintf(&page, "<pre class=\"source\">\n%s</pre>\n", highlight(string(c.Source)))
			for _, o := range c.Outputs {
				fmt.Fprintf(&page, "<div class=\"output\">%s</div>\n", o.html(prose))
			}
			page.WriteString("</section>\n")
		}
	}
	page.WriteString("</main>\n</body>\n</html>\n")
	return bytes.ToValidUTF8(page.Bytes(), []byte("\uFFFD"))
}

// title returns the text of the first top heading, or else the file's name.
func (n *Notebook) title() string {
	for _, c := range n.Cells {
		if c.Type != markdownCell {
			continue
		}
		for _, m := range heading.FindAllStringSubmatch(markdown{}.render(string(c.Source)), -1) {
			if strings.HasPrefix(m[1], "<h1") {
				return textOf(m[2])
			}
		}
	}
	return strings.TrimSuffix(filepath.Base(n.path), filepath.Ext(n.path))
}

// outputFormula is how the library's HTML carries a formula for MathJax.
var outputFormula = regexp.MustCompile(`(?s)(<div class="gpnb-math"[^>]*>)\s*\$\$(.*?)\$\$\s*</div>`)

// leastScale is how far a picture shrinks to fit a narrow window before it scrolls, so that its labels can be read.
const leastScale = 0.56

// html draws the richest form of an output.
func (o *Output) html(prose markdown) string {
	switch o.Type {
	case streamOutput:
		return preformatted(o.Stream, string(o.Text))
	case errorOutput:
		return preformatted("error", tracebackText(o.Traceback))
	}
	if text, ok := o.Data.text("text/html"); ok {
		return outputFormula.ReplaceAllStringFunc(text, func(div string) string {
			m := outputFormula.FindStringSubmatch(div)
			return m[1] + formulaHTML(html.UnescapeString(m[2]), true) + "</div>"
		})
	}
	for _, mime := range []string{"text/markdown", "text/latex"} {
		if text, ok := o.Data.text(mime); ok {
			return prose.render(text)
		}
	}
	plain, _ := o.Data.text("text/plain")
	if uri, mime := o.Data.imageURI(); uri != "" {
		var size struct{ Width float64 }
		width := ""
		if json.Unmarshal(o.Metadata[mime], &size) == nil && size.Width > 0 {
			width = fmt.Sprintf(` width="%.0f" style="min-width:%.0fpx"`, size.Width, leastScale*size.Width)
		}
		return fmt.Sprintf(`<img alt="%s"%s src="%s">`, html.EscapeString(plain), width, html.EscapeString(uri))
	}
	return preformatted("text", plain)
}

// imageURI returns the bundle's picture as a data URI, or "".
func (b bundle) imageURI() (uri, mime string) {
	for _, mime := range []string{"image/png", "image/svg+xml", "image/jpeg", "image/gif", "image/webp"} {
		data, ok := b.text(mime)
		if !ok {
			continue
		}
		if mime == "image/svg+xml" && strings.Contains(data, "<") { // attachments are base64 already
			data = base64.StdEncoding.EncodeToString([]byte(data))
		}
		return "data:" + mime + ";base64," + strings.ReplaceAll(data, "\n", ""), mime
	}
	return "", ""
}

// overwritten matches the text that a carriage return lets later text replace.
var overwritten = regexp.MustCompile(`[^\n]*\r+([^\r\n])`)

// asOnScreen returns text as a terminal leaves it, without colours.
func asOnScreen(text string) string {
	return overwritten.ReplaceAllString(ansiEscape.ReplaceAllString(text, ""), "$1")
}

func preformatted(class, text string) string {
	return fmt.Sprintf("<pre class=\"%s\">\n%s</pre>", class, html.EscapeString(asOnScreen(text)))
}

// highlight marks the comments, keywords and literals of Go source.
func highlight(source string) string {
	source = strings.ReplaceAll(source, "\r", "") // the scanner drops them from its tokens
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, []byte(source), nil, scanner.ScanComments)
	var out strings.Builder
	done := 0
	for {
		pos, tok, text := s.Scan()
		var class string
		switch {
		case tok == token.EOF:
			return out.String() + html.EscapeString(source[done:])
		case tok == token.COMMENT:
			class = "comment"
		case tok == token.STRING || tok == token.CHAR:
			class = "string"
		case tok.IsKeyword():
			class = "keyword"
		case tok.IsLiteral() && tok != token.IDENT:
			class = "number"
		default:
			continue
		}
		start := file.Offset(pos)
		fmt.Fprintf(&out, `%s<span class="%s">%s</span>`, html.EscapeString(source[done:start]), class, html.EscapeString(text))
		done = start + len(text)
	}
}
