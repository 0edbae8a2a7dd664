package report

import (
	"slices"
	"testing"
)

func TestAFormulaIsCutOnlyOutsideBrackets(t *testing.T) {
	got := formulaPieces(`k=(1+r)e^{a+b}+c\left[d+e\right],\qquad r=\left\|x\right\|`)
	if want := []string{`k=(1+r)e^{a+b}`, `{}+c\left[d+e\right],\qquad `, `r=\left\|x\right\|`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
