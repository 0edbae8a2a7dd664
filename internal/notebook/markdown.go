package notebook

import (
	"encoding/base64"
	"fmt"
	"html"
	"mime"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	htmlrenderer "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"

	"github.com/gpnb/gpnb/internal/notebook/mathml"
)

// A markdown renders a cell's prose, with its pictures and formulas inside it.
type markdown struct {
	dir         string // that relative paths start from
	attachments map[string]bundle
}

// A formula is lifted out before the Markdown is parsed, or its _, * and \\
// would be read as markup. It leaves its number between two private-use characters.
var (
	placeholder = regexp.MustCompile(`\x{E000}(\d+)\x{E001}`)
	imageSource = regexp.MustCompile(`(<img\s[^>]*?src=")([^"]*)`)
	formula     = regexp.MustCompile(`(?s)^(?:\$\$(.+?)\$\$|(\\begin\{[a-z]+\*?\})|\$((?:[^$\\\n]|\\.|\n[^$\\\n]|\n\\.)+)\$(?:\D|$))`)
)

type liftedFormula struct{ source, html string }

func (m markdown) render(source string) string {
	converter := goldmark.New(
		goldmark.WithExtensions(extension.GFM),
		goldmark.WithParserOptions(parser.WithAutoHeadingID()),
		goldmark.WithRendererOptions(htmlrenderer.WithUnsafe()), // notebooks use HTML; the page forbids scripts
	)
	source, formulas := liftFormulas(source, codeBytes(converter, source))
	var out strings.Builder
	if err := converter.Convert([]byte(source), &out); err != nil {
		return preformatted("raw", source)
	}
	page := linkPages(addAnchors(restoreFormulas(out.String(), formulas)))
	return imageSource.ReplaceAllStringFunc(page, func(tag string) string {
		match := imageSource.FindStringSubmatch(tag)
		if uri := m.embed(html.UnescapeString(match[2])); uri != "" {
			return match[1] + html.EscapeString(uri)
		}
		return tag
	})
}

// codeBytes marks the bytes of code spans and blocks, where $ is only a dollar.
func codeBytes(converter goldmark.Markdown, source string) []bool {
	isCode := make([]bool, len(source))
	mark := func(s text.Segment) {
		for i := s.Start; i < s.Stop; i++ {
			isCode[i] = true
		}
	}
	var visit func(ast.Node)
	visit = func(n ast.Node) {
		switch n := n.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			for i := range n.Lines().Len() {
				mark(n.Lines().At(i))
			}
		case *ast.Text:
			if n.Parent().Kind() == ast.KindCodeSpan {
				mark(n.Segment)
			}
		}
		for child := n.FirstChild(); child != nil; child = child.NextSibling() {
			visit(child)
		}
	}
	visit(converter.Parser().Parse(text.NewReader([]byte(source))))
	return isCode
}

func liftFormulas(source string, isCode []bool) (string, []liftedFormula) {
	var out strings.Builder
	var formulas []liftedFormula
	for i := 0; i < len(source); {
		length := 1
		if c := source[i]; !isCode[i] && (c == '$' || c == '\\') {
			if f := formulaAt(source[i:]); f.source != "" && !isCode[i+len(f.source)-1] {
				fmt.Fprintf(&out, "\uE000%d\uE001", len(formulas))
				formulas = append(formulas, f)
				i += len(f.source)
				continue
			}
			if c == '\\' {
				length = min(2, len(source)-i) // as in \$
			}
		}
		out.WriteString(source[i : i+length])
		i += length
	}
	return out.String(), formulas
}

// formulaAt converts the formula that s begins with, if any. One in single
// dollars stays within a paragraph, and no digit follows it: "$5 or $6" is text.
func formulaAt(s string) liftedFormula {
	m := formula.FindStringSubmatch(s)
	switch {
	case m == nil:
		return liftedFormula{}
	case m[1] != "":
		return liftedFormula{m[0], formulaHTML(m[1], true)}
	case m[3] != "":
		return liftedFormula{"$" + m[3] + "$", formulaHTML(m[3], false)}
	}
	end := `\end` + strings.TrimPrefix(m[2], `\begin`)
	if body, _, ok := strings.Cut(s, end); ok {
		return liftedFormula{body + end, formulaHTML(body+end, true)}
	}
	return liftedFormula{}
}

func restoreFormulas(page string, formulas []liftedFormula) string {
	var out strings.Builder
	done := 0
	for _, at := range placeholder.FindAllStringSubmatchIndex(page, -1) {
		i, err := strconv.Atoi(page[at[2]:at[3]])
		if err != nil || i >= len(formulas) {
			continue
		}
		out.WriteString(page[done:at[0]])
		done = at[1]
		if last := strings.LastIndexAny(page[:at[0]], "<>"); last >= 0 && page[last] == '<' { // in an attribute
			out.WriteString(html.EscapeString(formulas[i].source))
		} else {
			out.WriteString(formulas[i].html)
		}
	}
	return out.String() + page[done:]
}

// formulaHTML returns MathML, or the formula's source if it cannot be converted.
func formulaHTML(latex string, display bool) string {
	converted, err := mathml.Convert(latex, display)
	if err != nil {
		return fmt.Sprintf(`<code class="latex" title="%s">%s</code>`, html.EscapeString(err.Error()), html.EscapeString(latex))
	}
	return converted
}

// embed returns an attached or local picture as a data URI, or "".
func (m markdown) embed(address string) string {
	address, err := url.PathUnescape(address)
	if err != nil {
		return ""
	}
	if name, ok := strings.CutPrefix(address, "attachment:"); ok {
		uri, _ := m.attachments[name].imageURI()
		return uri
	}
	kind := mime.TypeByExtension(filepath.Ext(address))
	if !strings.HasPrefix(kind, "image/") {
		return ""
	}
	content, err := os.ReadFile(filepath.Join(m.dir, filepath.FromSlash(address)))
	if err != nil {
		return ""
	}
	return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(content)
}
