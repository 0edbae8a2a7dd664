package geo

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// A Pair holds the places of a column of longitudes and one of latitudes.
type Pair struct{ Lon, Lat int }

// Find returns the pairs of columns that are plainly longitude and latitude: they are named so,
// alike in all else, and their values are in range. A column of anything but numbers is nil.
func Find(names []string, columns [][]float64) (pairs []Pair) {
	within := func(j int, limit float64) bool {
		return columns[j] != nil && !slices.ContainsFunc(columns[j], func(v float64) bool { return math.Abs(v) > limit })
	}
	for lon, name := range names {
		rest, ok := besides(name, longitudeWords)
		if !ok || !within(lon, 360) {
			continue
		}
		lat := slices.IndexFunc(names, func(other string) bool {
			otherRest, ok := besides(other, latitudeWords)
			return ok && otherRest == rest
		})
		taken := slices.ContainsFunc(pairs, func(p Pair) bool { return p.Lat == lat })
		if lat >= 0 && !taken && within(lat, MaxLatitude) {
			pairs = append(pairs, Pair{lon, lat})
		}
	}
	return pairs
}

// FindFlat returns two columns that are named as the coordinates of a flat map, such as x and y or easting and northing.
func FindFlat(names []string) (x, y int, ok bool) {
	for x, name := range names {
		rest, isEast := besides(name, eastWords)
		y := slices.IndexFunc(names, func(other string) bool {
			otherRest, isNorth := besides(other, northWords)
			return isNorth && otherRest == rest && other != name
		})
		if isEast && y >= 0 {
			return x, y, true
		}
	}
	return 0, 0, false
}

// Swapped reports whether the names given for a longitude and a latitude say the opposite.
func Swapped(lon, lat string) bool {
	_, isLat := besides(lon, latitudeWords)
	_, isLon := besides(lat, longitudeWords)
	return isLat && isLon
}

var (
	longitudeWords = []string{"lon", "long", "lng", "longitude"}
	latitudeWords  = []string{"lat", "latitude"}
	eastWords      = []string{"x", "east", "easting"}
	northWords     = []string{"y", "north", "northing"}
	compassWords   = []string{"e", "east", "n", "north", "x", "y"}
	// word splits pickup_lon, decimalLongitude and "LAT (°N)".
	word = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+|[0-9]+`)
)

// besides returns what a name says besides one of some words, if it has one.
func besides(name string, words []string) (rest string, ok bool) {
	for _, w := range word.FindAllString(name, -1) {
		w = strings.ToLower(w)
		switch {
		case slices.Contains(words, w):
			ok = true
		case !slices.Contains(compassWords, w):
			rest += w + " "
		}
	}
	return rest, ok
}
