package model

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/param"
)

// ShownDigits are the fewest in a summary's string.
const ShownDigits = 6

// FindParam returns the place in theta of one number: "1.nu" or, in a list, "0.l[age]" or "0.l[2]".
func FindParam(params []param.Param, key string) (int, error) {
	names := list.Map(params, param.Param.String)
	i := cov.FindColumn(names, key)
	if i < 0 {
		i = slices.IndexFunc(params, func(p param.Param) bool { return key == p.Key+"["+strconv.Itoa(p.Element)+"]" })
	}
	if i < 0 {
		return 0, fmt.Errorf("the model has no parameter %.40q; it has %.300s", key, strings.Join(names, ", "))
	}
	return i, nil
}

// Free returns the places in theta of the fitted numbers, one for each tie.
func (p *Problem) Free() []int {
	return list.Where(len(p.Params), func(i int) bool { return !p.Params[i].Fixed && p.Params[i].Leader == i })
}

// Owner names the term, the likelihood, the mean or the transform that parameter i belongs to.
func (p *Problem) Owner(i int) string {
	switch {
	case i < len(p.Cov.Params):
		return p.Cov.Params[i].Term.String()
	case p.OfTransform(i):
		return p.Transform.Name
	case i < p.Mean.First:
		return p.Likelihood.Name
	}
	return "mean"
}

// AtLimits returns the places in theta of the fitted numbers that ran as far as a search goes.
func (e *Estimate) AtLimits() []int {
	if len(e.Free()) == 0 {
		return nil
	}
	search, err := e.search()
	if err != nil { // a Go function that fails is reported by whatever needs its values
		return nil
	}
	return fit.NewSpace(search).AtLimits(e.Theta)
}

// Statuses say how each parameter got its value.
func (e *Estimate) Statuses() []string {
	statuses := list.Make(len(e.Params), e.status)
	for _, i := range e.AtLimits() {
		statuses[i] = "at limit"
	}
	return statuses
}

func (p *Problem) status(i int) string {
	switch q := p.Params[i]; {
	case q.Pinned:
		return "pinned"
	case q.Fixed:
		return "fixed"
	case q.Leader != i:
		return "tied to " + p.Params[q.Leader].String()
	}
	return "fitted"
}

// ValueText writes a value of parameter i in its own unit; "" for NaN.
func (p *Problem) ValueText(i int, v float64) string { return p.text(i, v, false) }

// ErrorText writes the error of parameter i. That of a date is a span of time.
func (p *Problem) ErrorText(i int, sd float64) string { return p.text(i, sd, true) }

func (p *Problem) text(i int, v float64, difference bool) string {
	const digits = ShownDigits - 1
	switch {
	case math.IsNaN(v):
		return ""
	case !math.IsInf(v, 0) && !difference && i >= p.Mean.First && i < p.Mean.First+len(p.Mean.Params):
		return p.Mean.Formula.Literal(i-p.Mean.First, v, p.meanDigits(i, v, digits)).String()
	case math.IsInf(v, 0) || i >= len(p.Cov.Params):
		return strconv.FormatFloat(v, 'g', digits, 64)
	}
	q := p.Cov.Params[i]
	if difference && q.Role.Place() {
		q.Role = param.Width
	}
	return p.Cov.Literal(q, v, digits).String()
}

// ValueTexts writes a value for each parameter.
func (p *Problem) ValueTexts(values []float64) []string {
	return list.Make(len(values), func(i int) string { return p.ValueText(i, values[i]) })
}

// EndText writes one end of the interval of parameter i, in no more digits than the draws of an average can tell.
func (e *Estimate) EndText(i int, end float64) string {
	if e.Average != nil {
		width := e.Average.Upper[i] - e.Average.Lower[i]
		end = roundedTo(end, min(width, 10*math.Abs(end-e.Theta[i]))) // never past the optimum
	}
	return e.ValueText(i, end)
}

// roundedTo keeps two digits of v, or those that show a tenth of a width, if they are more.
func roundedTo(v, width float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(min(math.Abs(v), width)))-1)
	if !(unit > 0) {
		return v
	}
	return unit * math.Round(v/unit)
}
