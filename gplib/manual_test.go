package gplib_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
)

func TestTheManualListsTheCatalog(t *testing.T) {
	table := "| Term | Value | For |\n|---|---|---|\n"
	for _, term := range gp.Terms() {
		var params []string
		for _, p := range term.Params {
			params = append(params, p.Name)
		}
		table += fmt.Sprintf("| `%s(%s)`", term.Name, strings.Join(params, ", "))
		for _, alias := range term.Aliases {
			table += fmt.Sprintf(" or `%s`", alias)
		}
		table += fmt.Sprintf(" | %s | %s |\n", term.Formula, strings.ReplaceAll(term.Doc, "*", `\*`))
	}
	manual := strings.ReplaceAll(string(must(os.ReadFile("../docs/language.md"))), "\r", "")
	if !strings.Contains(manual, table) {
		t.Errorf("docs/language.md should hold this table:\n%s", table)
	}
}
