package main

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// rentsCSV has y first, and columns that no model here reads.
func rentsCSV() string {
	rents := []int{560, 728, 868, 1050, 638, 794, 972, 1109, 714, 875, 1019, 1201, 584, 747, 920, 1058, 608, 760, 912, 1092}
	text := "remark,rent,area,owner,street\n"
	for i, rent := range rents {
		text += fmt.Sprintf("%s,%d,%d,%c,%d\n", []string{"", "damp"}[i%2], rent, 40+20*(i%4), 'A'+i/4, i%3)
	}
	return text
}

func TestTheModelNamesItsOwnColumns(t *testing.T) {
	dir := folder(t, "rents.csv", rentsCSV())
	model := []string{"fit", "rents.csv", "-c", "iid[owner]+noise", "--mean", "area", "--best-fit"}
	f := decodeFit(t, dir, append(model, "-y", "rent", "--at", "70,F", "--save", "m.gpnb", "--random-effects", "owners.csv")...)
	loaded := decodeFit(t, dir, "predict", "m.gpnb", "--at", "70,G")
	for _, p := range []map[string]float64{f.Predictions[0], loaded.Predictions[0]} {
		if f.N != 20 || math.Abs(p["mean"]-860.45) > 0.01 || math.Abs(p["sd"]-64.5) > 0.1 {
			t.Errorf("%d rows predict %v", f.N, p)
		}
	}
	if got := readFile(t, dir, "owners.csv"); !strings.HasPrefix(got, "term,level,rows,estimate,sd,lower,upper\n") || !strings.Contains(got, ",C,4,91.") {
		t.Errorf("the effects are\n%s", got)
	}
	for flags, want := range map[string]string{
		"--fold-by street":                        "3-fold cross-validation of rent, leaving out each street in turn",
		"-y rent --folds 4":                       "note: these folds measure predictions for a level of owner that the fit has seen",
		"-y rent --fold-by owner":                 "leaving out each owner in turn",
		"-y rent --fold-blocks --folds 4 -x area": "leaving out blocks along area",
	} {
		if out := gpnb(t, dir, append(model, strings.Fields(flags)...)...); !strings.Contains(out.stdout, want) {
			t.Errorf("%s gives %+v", flags, out)
		}
	}
}
