// Package geo knows places on the Earth, given by longitude and latitude in degrees.
package geo

import (
	"math"
	"slices"
)

// Radius is the Earth's mean radius, in km.
const Radius = 6371.0088

// The largest sizes of a latitude and of a longitude, which may be unwrapped by a turn or so.
const (
	MaxLatitude  = 90
	MaxLongitude = 720
)

// Cartesian returns a place's coordinates in km from the Earth's centre. They are
// the same to the last bit at 180° and −180°, and at a pole whatever the longitude.
func Cartesian(lon, lat float64) (x, y, z float64) {
	lon = math.Remainder(lon, 360)
	if lon == -180 {
		lon = 180
	}
	sinLon, cosLon := math.Sincos(Radians(lon))
	ring := Radius * Shrink(lat)
	return ring * cosLon, ring * sinLon, Radius * math.Sin(Radians(lat))
}

// Frame returns the unit vectors that point east, north and up at a place.
func Frame(lon, lat float64) [][]float64 {
	sinLon, cosLon := math.Sincos(Radians(lon))
	sinLat, cosLat := math.Sincos(Radians(lat))
	return [][]float64{
		{-sinLon, cosLon, 0},
		{-sinLat * cosLon, -sinLat * sinLon, cosLat},
		{cosLat * cosLon, cosLat * sinLon, sinLat},
	}
}

// Radians converts degrees.
func Radians(degrees float64) float64 { return degrees * (math.Pi / 180) }

// Degrees converts radians.
func Degrees(radians float64) float64 { return radians * (180 / math.Pi) }

// Travel returns where a great circle leads after so many km, if it sets out at an angle anticlockwise from east.
func Travel(lon, lat, km, angle float64) (toLon, toLat float64) {
	north, east := math.Sincos(Radians(angle))
	sinLat, cosLat := math.Sincos(Radians(lat))
	sinArc, cosArc := math.Sincos(km / Radius)
	x := cosLat*cosArc - sinLat*sinArc*north
	y := sinArc * east
	z := sinLat*cosArc + cosLat*sinArc*north
	return lon + Degrees(math.Atan2(y, x)), Degrees(math.Atan2(z, math.Hypot(x, y)))
}

// Shrink returns the length of a degree of longitude at a latitude, as a share of that at the equator.
func Shrink(lat float64) float64 { return math.Sin(Radians(90 - math.Abs(lat))) }

// Arc returns the distance along the ground between places that are a chord apart.
func Arc(chord float64) float64 { return 2 * Radius * math.Asin(min(1, chord/(2*Radius))) }

// Extent returns the shortest range of longitude, going east, that holds all of some longitudes.
// It is their own least and greatest unless a range across their seam is clearly shorter.
func Extent(lons []float64) (west, east float64) {
	const clearly = 20 // degrees
	west, east = slices.Min(lons), slices.Max(lons)
	if east-west <= 180 {
		return west, east
	}
	sorted := Unwrap(lons, west)
	slices.Sort(sorted)
	if east-west > 360 {
		east = sorted[len(sorted)-1]
	}
	shortest := east - west - clearly
	for i, next := range sorted[1:] {
		if span := sorted[i] + 360 - next; span < shortest {
			west, east, shortest = next, sorted[i]+360, span
		}
	}
	return west, east
}

// Unwrap returns longitudes moved by whole turns into the turn that starts at west.
func Unwrap(lons []float64, west float64) []float64 {
	moved := make([]float64, len(lons))
	for i, lon := range lons {
		moved[i] = lon - 360*math.Floor((lon-west+1e-9)/360)
	}
	return moved
}
