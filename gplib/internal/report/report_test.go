package report

import (
	"slices"
	"strconv"
	"testing"

	"github.com/gpnb/gpnb/dsl"
)

func TestAFormulaIsCutOnlyOutsideBrackets(t *testing.T) {
	got := formulaPieces(`k=(1+r)e^{a+b}+c\left[d+e\right],\qquad r=\left\|x\right\|`)
	if want := []string{`k=(1+r)e^{a+b}`, `{}+c\left[d+e\right],\qquad `, `r=\left\|x\right\|`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCodeForACellPastesBetweenDoubleQuotes(t *testing.T) {
	for _, name := range []string{"north", "a b", "O'Brien", `say "x"`, `a\b`, "東京\n"} {
		pasted, err := strconv.Unquote(`"` + ForCell("se["+strconv.Quote(name)+"]") + `"`)
		if err != nil {
			t.Fatalf("%q: %v", name, err)
		}
		tree, err := dsl.Parse(pasted)
		if err != nil || tree.(*dsl.Term).Columns[0].Name != name {
			t.Errorf("%q came back as %s: %v", name, pasted, err)
		}
	}
}
