package notebook

import (
	"fmt"
	"html"
	"regexp"
	"strings"
)

var (
	heading = regexp.MustCompile(`(?s)(<h[1-6][^>]*>)(.*?)</h[1-6]>`)
	anyTag  = regexp.MustCompile(`<[^>]*>`)
	// notebookLink matches a relative address only: it has no scheme, and no slash first.
	notebookLink = regexp.MustCompile(`(<a\s[^>]*?href="[^":/?#][^":?#]*)\.ipynb(["#])`)
)

// linkPages points links to other notebooks at the pages that are made of them.
func linkPages(page string) string { return notebookLink.ReplaceAllString(page, "${1}.html${2}") }

// addAnchors gives each heading the name by which Jupyter links to it, besides GitHub's.
func addAnchors(page string) string {
	return heading.ReplaceAllStringFunc(page, func(h string) string {
		m := heading.FindStringSubmatch(h)
		name := strings.ReplaceAll(textOf(m[2]), " ", "-")
		return fmt.Sprintf(`%s<span id="%s"></span>%s`, m[1], html.EscapeString(name), h[len(m[1]):])
	})
}

// textOf returns some HTML without its tags.
func textOf(fragment string) string {
	return strings.Join(strings.Fields(html.UnescapeString(anyTag.ReplaceAllString(fragment, ""))), " ")
}
