package geo

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestAPlaceHasOnePosition(t *testing.T) {
	at := func(lon, lat float64) [3]float64 {
		x, y, z := Cartesian(lon, lat)
		return [3]float64{x, y, z}
	}
	for _, p := range [][4]float64{{180, -17, -180, -17}, {183, 40, -177, 40}, {0, 90, 123, 90}} {
		if a, b := at(p[0], p[1]), at(p[2], p[3]); a != b {
			t.Errorf("%v gives %v and %v", p, a, b)
		}
	}
	a, b := at(0, 0), at(90, 0)
	if got, want := Arc(math.Hypot(a[0]-b[0], a[1]-b[1])), math.Pi/2*Radius; math.Abs(got-want) > 1e-9 {
		t.Errorf("a quarter of the equator is %v km, want %v", got, want)
	}
}

func TestExtent(t *testing.T) {
	for want, lons := range map[[2]float64][]float64{
		{-10, 30}:   {30, -10, 5},
		{172, 188}:  {172, 180, -180, -172},
		{350, 370}:  {0, 10, 350},
		{-170, 170}: {-170, -140, -110, -80, -50, -20, 10, 40, 70, 100, 135, 170},
	} {
		if west, east := Extent(lons); [2]float64{west, east} != want {
			t.Errorf("%v lie from %v to %v, want %v", lons, west, east, want)
		}
	}
}

func TestFind(t *testing.T) {
	for names, want := range map[string][]Pair{
		"lon,lat":                          {{0, 1}},
		"Latitude (°N),Longitude (°E)":     {{1, 0}},
		"decimalLongitude,decimalLatitude": {{0, 1}},
		"to_lng,from_lat,from_lng,to_lat":  {{0, 3}, {2, 1}},
		"long_term,lat":                    nil,
		"along,plate":                      nil,
	} {
		split := strings.Split(names, ",")
		if got := Find(split, slices.Repeat([][]float64{{-20, 60, math.NaN()}}, len(split))); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", names, got, want)
		}
	}
	if got := Find([]string{"lon", "lat"}, [][]float64{{40}, {-95}}); got != nil {
		t.Errorf("a latitude of -95 gives %v", got)
	}
}
