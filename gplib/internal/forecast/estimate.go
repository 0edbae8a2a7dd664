package forecast

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/structural"
)

// An Estimate is the models of a series, the heaviest first. They differ only in their transform, and in the scale of
// their priors. One that skips the last row comes after the others, whatever its weight.
type Estimate struct {
	Structure
	Members  []Member
	Findings model.Findings
}

// A Structure is what the models of a series share.
type Structure struct {
	Seasons  []Season
	Outliers []int // the rows that are left out, in order
	Shifts   []int // the rows just before which the level shifts, in order
	Curved   []int // the columns whose squares are in the mean too
}

// A Member is one model of an average. Its thetas are in the order of package structural.
type Member struct {
	Transform string
	Weight    float64
	SkipsLast bool // it takes an odd last row for an outlier
	Priors    []structural.Prior
	ShiftSD   float64 // the prior's, of each shift
	Mode      []float64
	Draws     []fit.Draw
}

// kept returns the rows that are not outliers.
func (s Structure) kept(n int) []int {
	return list.Where(n, func(i int) bool {
		_, outlier := slices.BinarySearch(s.Outliers, i)
		return !outlier
	})
}

// keptBy returns the rows that a member has.
func (s Structure) keptBy(m Member, n int) []int {
	if m.SkipsLast {
		n--
	}
	return s.kept(n)
}

// covariance returns a member's string, and the place in its theta of each parameter that the string leaves free.
func (s Structure) covariance(r Request, m Member) (source string, places []int) {
	time, times := r.Columns[0], r.Times()
	on := ""
	if len(r.Columns) > 1 {
		on = "[" + dsl.Column{Name: time.Name}.String() + "]"
	}
	free := func(name string, place int) string {
		places = append(places, place)
		return fmt.Sprintf("%s prior lognormal(%g,%g)", name, m.Priors[place].Mu+0, m.Priors[place].Sigma)
	}
	term := func(name string, args ...string) string { return name + on + "(" + strings.Join(args, ", ") + ")" }
	summands := []string{
		term("linear", "c="+placeText(time, times[s.kept(len(times))[0]]), free("sf", structural.Line)),
		term("brownian", free("sf", structural.Walk)),
		term("damped", free("l", structural.SlopeLength), free("sf", structural.Slope)),
		term("matern12", free("l", structural.SwingLength), free("sf", structural.Swing)),
	}
	for k, season := range s.Seasons {
		at := structural.SeasonAt(k)
		pattern := term("season", "p="+spanText(time, season.Period), "harmonics="+strconv.Itoa(season.Harmonics),
			free("decay", at+structural.SeasonDecay), free("sf", at+structural.SeasonSize))
		summands = append(summands, pattern+"*"+term("matern12", free("l", at+structural.SeasonLength), "sf=1"))
	}
	for _, row := range s.Shifts {
		const sharpness = 100
		gap := times[row] - times[row-1]
		summands = append(summands, term("changepoint", "const(0)", fmt.Sprintf("const(%g)", m.ShiftSD),
			"at="+placeText(time, times[row]-gap/2), fmt.Sprintf("width=%.1g", gap/sharpness)))
	}
	summands = append(summands, "noise("+free("sn", structural.Noise)+")")
	return strings.Join(summands, " + "), places
}

func placeText(c cov.Column, v float64) string {
	if seconds := v * 86400; c.Time && cov.InCalendar(v) && math.Abs(seconds-math.Round(seconds)) < 1e-4 {
		return dsl.Literal{Kind: dsl.Date, Number: v}.String()
	}
	return dsl.Literal{Number: v}.String()
}

func spanText(c cov.Column, v float64) string {
	for _, unit := range []string{"y", "w", "d", "h", "min", "s"} {
		l := dsl.Literal{Kind: dsl.Duration, Number: 1, Unit: unit}
		l.Number = math.Round(v / l.Float())
		if c.Time && l.Float() == v {
			return l.String()
		}
	}
	return dsl.Literal{Number: v}.String()
}

// Covs returns each member's string, with its priors.
func (e *Estimate) Covs(r Request) []string {
	return list.Map(e.Members, func(m Member) string {
		source, _ := e.covariance(r, m)
		return source
	})
}

// Periods returns those of the seasons, the shortest first.
func (s Structure) Periods() []float64 { return lasting(s.Seasons) }
