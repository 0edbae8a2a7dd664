package gplib_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/figure"
	"github.com/gpnb/gpnb/gplib/table"
)

func lonLat(lon, lat []float64) []*table.Column {
	return []*table.Column{table.Numbers("lon", lon), table.Numbers("lat", lat)}
}

// fiji lies on both sides of the date line.
func fiji() (x []*table.Column, temp []float64) {
	lon := []float64{172, 174, 176, 178, -178, -176, -174, -172}
	return lonLat(lon, each(lon, func(float64) float64 { return -17 })), []float64{20, 21, 23, 26, 30, 29, 27, 24}
}

// The references are scikit-learn's, on the unit sphere.
func TestAPlaceHasOneAnswer(t *testing.T) {
	x, temp := fiji()
	m := fit(t, "", x, temp, gp.BestFit())
	wantMessage(t, m.Notes(), "on the sphere")
	path := filepath.Join(t.TempDir(), "fiji.gpnb")
	if err := m.Save(path); err != nil {
		t.Fatal(err)
	}
	p := must(must(gp.Load(path)).Predict(t.Context(), [][]float64{{180, -17}, {-180, -17}, {183, -17}, {-177, -17}}))
	allNear(t, "the means", p.Mean, []float64{28.65, 28.65, 29.76, 29.76}, 1e-3)
	allNear(t, "the other spellings", []float64{p.Mean[1], p.Mean[3]}, []float64{p.Mean[0], p.Mean[2]}, 1e-12)
	near(t, m.Cov(), fit(t, m.Cov(), x, temp).LogEvidence(), m.LogEvidence(), 1e-9)

	_, err := m.Predict(t.Context(), [][]float64{{-17, 180}})
	wantError(t, err, "180 is no latitude", "swapped")
}

func TestFlatDegreesAreWarnedOfWhereTheyMislead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	spread := func(lo, hi float64) []float64 {
		return each(steps(30, 1), func(float64) float64 { return math.Remainder(lo+(hi-lo)*random.Float64(), 360) })
	}
	for _, c := range []struct {
		cov                      string
		west, east, south, north float64
		want                     string
	}{
		{"se(l=[3,3])", 170, 190, -20, -15, "longitude wraps"},
		{"se(l=[3,3])", -10, 30, 35, 70, "km at others"},
		{"se(l=3)", 10, 15, 60, 62, "one of latitude 111 km"},
		{"se(l=[3,3])", 10, 15, 60, 62, ""},
		{"se(l=3)", -5, 5, 5, 15, ""},
		{"se[lat](l=3)", 170, 190, 35, 70, ""},
		{"se[sphere(lon,lat)](l=300)", 170, 190, 35, 70, ""},
	} {
		warnings := fit(t, c.cov+"+noise", lonLat(spread(c.west, c.east), spread(c.south, c.north)), spread(0, 1), gp.BestFit()).Warnings()
		if says(warnings, "as flat") != (c.want != "") || c.want != "" && !says(warnings, c.want) {
			t.Errorf("%+v: got %q", c, warnings)
		}
	}
	swapped := fit(t, "se[sphere(lat,lon)]+noise", lonLat(spread(0, 9), spread(40, 50)), spread(0, 1), gp.BestFit())
	wantMessage(t, swapped.Warnings(), "swapped")
}

// ridges run at an angle across a square. Turned has the points along the ridges and across them.
func ridges(n int, degrees float64) (x, turned [][]float64, y []float64) {
	random := rand.New(rand.NewPCG(2, 2))
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	for range n {
		east, north := 100*random.Float64(), 100*random.Float64()
		along, across := east*cos+north*sin, north*cos-east*sin
		x = append(x, []float64{east, north})
		turned = append(turned, []float64{along, across})
		y = append(y, math.Sin(across/4)+0.5*math.Cos(across/2.3)+along/150+0.05*random.NormFloat64())
	}
	return x, turned, y
}

func TestAnAngleIsFound(t *testing.T) {
	for _, degrees := range []float64{45, 107, 172} {
		x, turned, y := ridges(260, degrees)
		aligned := fit(t, "se(ard)+noise", turned[:60], y[:60], gp.BestFit())
		m := fit(t, "se(angle)+noise", x[:60], y[:60])
		near(t, "the angle", must(m.Param("0.angle")), degrees, 1/degrees)
		if m.LogEvidence() < aligned.LogEvidence()-1e-3 || says(m.Warnings(), "rival") {
			t.Errorf("at %v°, the evidence is %v against %v, with %q", degrees, m.LogEvidence(), aligned.LogEvidence(), m.Warnings())
		}
		got, want := must(m.Score(t.Context(), x[60:], y[60:])), must(aligned.Score(t.Context(), turned[60:], y[60:]))
		if got.RMSE > 1.1*want.RMSE {
			t.Errorf("at %v°, the RMSE is %v against %v", degrees, got.RMSE, want.RMSE)
		}
		near(t, m.Cov(), fit(t, m.Cov(), x[:60], y[:60]).LogEvidence(), m.LogEvidence(), 1e-9)
	}
}

func TestAFixedAngleTurnsTheColumns(t *testing.T) {
	x, turned, y := ridges(30, 60)
	got := fit(t, "matern12(l=[90,20], angle=60, sf=1)+noise(sn=0.1)", x, y)
	near(t, "the evidence", got.LogEvidence(), fit(t, "matern12(l=[90,20], sf=1)+noise(sn=0.1)", turned, y).LogEvidence(), 1e-10)
}

// The references are gstat's simple kriging, with a sill of 0.59 and a nugget of 0.05.
func TestKrigingMatchesGstat(t *testing.T) {
	x := [][]float64{{0, 0}, {300, 150}, {650, 100}, {100, 500}, {800, 700}, {450, 420}, {200, 850}}
	y := []float64{0.9, 1, 0.5, -0.5, -0.4, -0.2, 0.1}
	for term, want := range map[string][]float64{
		"spherical(l=900)":                 {0.2997560104, 0.2219480265},
		"matern12(l=[900,450], angle=60)":  {0.3492033915, 0.1790180686},
		"matern(l=424.26406871, smooth=1)": {0.3077924299, 0.1621953464},
	} {
		p := must(fit(t, "0.59*"+term+"+0.05*noise", x, y, gp.Mean("zero")).Predict(t.Context(), []float64{350, 300}))
		allNear(t, term, []float64{p.Mean[0], p.SD[0] * p.SD[0]}, want, 1e-9)
	}
}

func TestSpatialTermsAreIntegrated(t *testing.T) {
	x, _, y := ridges(30, 60)
	var grid [][]float64
	for _, east := range steps(60, 0.5) {
		for _, north := range steps(60, 0.5) {
			grid = append(grid, []float64{20.25 + east, 40.25 + north})
		}
	}
	for _, term := range []string{"se(l=[40,8], angle=60, sf=1)", "matern(l=20, sf=1, smooth=0.8)", "spherical(l=30, sf=1)"} {
		m := fit(t, term+"+noise(sn=0.1)", x, y)
		total := 0.0
		for _, v := range must(m.Predict(t.Context(), grid)).Mean {
			total += v / float64(len(grid))
		}
		near(t, term, must(m.Integral(t.Context(), [][2]float64{{20, 50}, {40, 70}})).Mean/900, total, 1e-3)
	}
}

// Never write this file again.
func TestASavedSpatialModelOpens(t *testing.T) {
	m := must(gp.Load("testdata/format2-spatial.gpnb"))
	p := must(m.Predict(t.Context(), []float64{11, 51}))
	allNear(t, "the evidence, mean and sd", []float64{m.LogEvidence(), p.Mean[0], p.SD[0]}, []float64{-7.216355145, -0.649337076, 0.2715587336}, 1e-6)
}

func TestTheSmoothnessIsFitted(t *testing.T) {
	x := steps(120, 0.1)
	random := rand.New(rand.NewPCG(5, 5))
	level := 0.0
	walk := each(x, func(float64) float64 {
		level = 0.9*level + random.NormFloat64()
		return level
	})
	rough := fit(t, "matern+noise(sn=0.01)", x, walk, gp.BestFit())
	near(t, "a walk's smoothness", must(rough.Param("0.smooth")), 0.5, 0.2)
	_, err := rough.Derivative(t.Context(), gp.At(3.0))
	wantError(t, err, "no derivative")

	y := noisy(x, 0.05, math.Sin)
	smooth := fit(t, "matern+noise", x, y)
	near(t, "a sine's slope", must(smooth.Derivative(t.Context(), gp.At(3.0))).Mean[0], math.Cos(3), 0.05)
	near(t, "the evidence at 1.5", fit(t, "matern(smooth=1.5)+noise", x, y).LogEvidence(), fit(t, "matern32+noise", x, y).LogEvidence(), 1e-5)
}

func TestATransectIsDrawnAcrossTheSeam(t *testing.T) {
	ctx := t.Context()
	x, temp := fiji()
	m := fit(t, "", x, temp, gp.BestFit())
	along := must(m.Predict(ctx, gp.Along("lon")))
	lons := must(along.Table().Columns()[0].Floats())
	allNear(t, "the ends", []float64{lons[0], lons[len(lons)-1]}, []float64{172, 188}, 1e-9)
	for name, f := range map[string]*figure.Figure{
		"the model": must(m.Plot(ctx)), "a line": must(along.Plot(ctx)), "the rows": must(must(m.Predict(ctx, x)).Plot(ctx)),
	} {
		path := filepath.Join(t.TempDir(), "plot.svg")
		must(0, f.Save(path))
		if svg := string(must(os.ReadFile(path))); !strings.Contains(svg, ">180<") || strings.Contains(svg, ">100<") {
			t.Errorf("the axis of %s does not run from 172 to 188", name)
		}
	}
}

func TestASearchReadsPlacesAsASphere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var lon, lat, height, y []float64
	for range 50 {
		east, north, up := 160+40*random.Float64(), 50+20*random.Float64(), random.Float64()
		lon, lat, height = append(lon, math.Remainder(east, 360)), append(lat, north), append(height, up)
		y = append(y, math.Sin(east/8)*math.Cos(north/5)-2*up+0.05*random.NormFloat64())
	}
	x := []*table.Column{table.Numbers("Longitude (deg)", lon), table.Numbers("Latitude (deg)", lat), table.Numbers("height", height)}
	r := must(gp.Search(t.Context(), x, y, gp.Budget(40), gp.BestFit()))
	best := r.Rows[0]
	if !strings.Contains(best.Form, `sphere("Longitude (deg)","Latitude (deg)")`) || !strings.Contains(best.Description(), " km") {
		t.Errorf("the best is %v", best)
	}
	if fitted := len(r.Best().Unwrap().Free()); fitted != best.Fitted {
		t.Errorf("%s has %d parameters, and is charged for %d", best.Form, fitted, best.Fitted)
	}
	at := func(lon float64) float64 { return must(r.Best().Predict(t.Context(), []float64{lon, 60, 0.5})).Mean[0] }
	near(t, "a place by its other longitude", at(-177), at(183), 1e-9)
	near(t, "the truth there", at(183), math.Sin(183.0/8)*math.Cos(12)-1, 0.1)
}
