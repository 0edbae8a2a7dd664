package gplib_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/warp"
	"github.com/gpnb/gpnb/internal/manualtest"
)

const referencePages = "../docs/reference/"

func TestTheManualListsTheTerms(t *testing.T) {
	var rows [][]string
	for _, term := range gp.Terms() {
		var params []string
		for _, p := range term.Params {
			params = append(params, p.Name)
		}
		names := append([]string{fmt.Sprintf("%s(%s)", term.Name, strings.Join(params, ", "))}, term.Aliases...)
		rows = append(rows, []string{manualtest.Code(names...), term.Formula, strings.ReplaceAll(term.Doc, "*", `\*`)})
	}
	manualtest.Table(t, referencePages+"terms.md", []string{"Term", "Value", "For"}, rows)
}

func TestTheManualListsTheFunctions(t *testing.T) {
	var rows [][]string
	for _, f := range gp.Functions() {
		rows = append(rows, []string{fmt.Sprintf("`%s(%s)`", f.Name, strings.Join(f.Args, ",")), f.Doc})
	}
	manualtest.Table(t, referencePages+"expressions.md", []string{"Function", "Value"}, rows)
}

// TestEveryMethodServesALikelihoodOrSaysWhyNot holds combination.works to what a fit does.
func TestTheManualListsTheLikelihoods(t *testing.T) {
	var rows [][]string
	for _, l := range likelihood.Catalog {
		var methods, keys []string
		for _, method := range infer.Catalog {
			if combine(t, l, method, meanNamed("centre"), 6).works() {
				methods = append(methods, method.Name)
			}
		}
		for _, p := range l.Params {
			keys = append(keys, "lik."+p.Name)
		}
		rows = append(rows, []string{manualtest.Code(l.Name), l.Doc, manualtest.Code(keys...), manualtest.Code(methods...)})
	}
	manualtest.Table(t, referencePages+"likelihoods.md", []string{"Likelihood", "y is", "Fitted", "Methods"}, rows)
}

func TestTheManualListsTheTransforms(t *testing.T) {
	var rows [][]string
	for _, k := range warp.Catalog {
		var keys []string
		for _, p := range k.Params {
			keys = append(keys, warp.KeyPrefix+p.Name)
		}
		rows = append(rows, []string{manualtest.Code(k.Name), k.Doc, k.Domain, manualtest.Code(keys...)})
	}
	manualtest.Table(t, referencePages+"likelihoods.md", []string{"Transform", "The model is of", "y is", "Fitted"}, rows)
}

func TestTheManualListsTheOptions(t *testing.T) {
	var functions, methods [][]string
	for _, call := range slices.Sorted(maps.Keys(gp.Accepted)) {
		if strings.Contains(call, " ") { // a special case of another call
			continue
		}
		options := slices.Sorted(slices.Values(gp.Accepted[call]))
		if strings.Contains(call, ".") {
			methods = addCall(methods, call, options)
		} else {
			functions = addCall(functions, call, options)
		}
	}
	manualtest.Table(t, referencePages+"options.md", []string{"Function", "Options"}, functions)
	manualtest.Table(t, referencePages+"options.md", []string{"Method", "Options"}, methods)
}

// addCall gives a call a row, or puts it in that of an earlier one with the same options.
func addCall(rows [][]string, call string, options []string) [][]string {
	text := strings.Join(options, ", ")
	same := slices.Index(list.Map(rows, func(row []string) string { return row[1] }), text)
	if same < 0 {
		return append(rows, []string{manualtest.Code(call), text})
	}
	rows[same][0] += ", " + manualtest.Code(call)
	return rows
}
