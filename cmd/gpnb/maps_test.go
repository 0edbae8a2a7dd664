package main

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
)

func TestFitMapsPlacesAndWritesTheirVariogram(t *testing.T) {
	data, grid := "Longitude,Latitude,height,temp\n", "Longitude,Latitude,height\n"
	for i := range 120 {
		lon, lat, height := math.Remainder(float64(175+i%12), 360), float64(i/12-20), math.Cos(float64(i))
		grid += fmt.Sprintf("%g,%g,%g\n", lon, lat, height)
		if i%5 == 0 {
			data += fmt.Sprintf("%g,%g,%g,%g\n", lon, lat, height, height+math.Sin(lat/2)+0.1*math.Sin(float64(i*i)))
		}
	}
	dir := withFiles(t, map[string]string{"data.csv": data, "grid.csv": grid})
	got := gpnb(t, dir, "fit", "data.csv", "-x", "Longitude,Latitude", "--mean", "height", "--best-fit", "--at", "grid.csv",
		"--plot", "map.svg", "--above", "0", "--variogram", "v.csv", "--directions", "0,90", "--save", "m.gpnb")
	if got.exit != exitOK || !strings.Contains(got.stdout, "[sphere(Longitude,Latitude)]") || !strings.Contains(got.stdout, "on the sphere") {
		t.Fatalf("got %+v", got)
	}
	if svg := readFile(t, dir, "map.svg"); !strings.Contains(svg, "chance that temp") || strings.Contains(svg, "at height") {
		t.Error("the map is not of the chance at the grid")
	}
	if table := readFile(t, dir, "v.csv"); !strings.HasPrefix(table, "direction,pairs,distance,gamma,model\n") {
		t.Errorf("the variogram is\n%s", table)
	}
	got = gpnb(t, dir, "predict", "m.gpnb", "--at", "grid.csv", "--plot", "sd.svg", "--show", "sd")
	if got.exit != exitOK || !strings.Contains(readFile(t, dir, "sd.svg"), "180°") {
		t.Errorf("got %+v", got)
	}
	for want, flags := range map[string][]string{
		"add --variogram": {"--cutoff", "3"},
		"add --plot":      {"--show", "sd"},
		"two columns":     {"--plot", "a.png", "--map", "height"},
		"must end in":     {"--variogram", "v.json"},
	} {
		if got := gpnb(t, dir, append([]string{"fit", "data.csv"}, flags...)...); got.exit != exitUsage || !strings.Contains(got.stderr, want) {
			t.Errorf("%q: got %+v", flags, got)
		}
	}
}

func TestChancesAndIntervalsAreWrittenAsNumbers(t *testing.T) {
	dir := folder(t, "d.csv", "g,x,y\na,1,2\na,2,4\na,3,3\nb,1,12\nb,2,14\nb,3,13\n")
	const fit = "fit d.csv -x x -y y -c se(l=1,sf=1)+noise --at 2 -o p.csv --above 8 "
	for flags, want := range map[string][]float64{"": {0.5}, "--by g": {0, 1}} {
		got := gpnb(t, dir, strings.Fields(fit+flags)...)
		rows := strings.Split(strings.TrimSpace(readFile(t, dir, "p.csv")), "\n")
		if got.exit != exitOK || !strings.HasSuffix(rows[0], ",upper,above_8") || len(rows) != 1+len(want) {
			t.Fatalf("%q gives %+v and %q", flags, got, rows)
		}
		for i, row := range rows[1:] {
			chance, err := strconv.ParseFloat(row[1+strings.LastIndex(row, ","):], 64)
			if err != nil || math.Abs(chance-want[i]) > 0.05 {
				t.Errorf("%q gives %s, want a chance of %g", flags, row, want[i])
			}
		}
	}
	var j modelJSON
	if err := json.Unmarshal([]byte(gpnb(t, dir, strings.Fields(fit+"--json")...).stdout), &j); err != nil {
		t.Fatal(err)
	}
	if sn := j.Parameters["1.sn"].(float64); j.Lower["1.sn"].(float64) >= sn || j.Upper["1.sn"].(float64) <= sn || j.Lower["0.l"] != 1.0 {
		t.Errorf("%+v", j)
	}
}
