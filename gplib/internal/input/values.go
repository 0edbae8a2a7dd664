package input

import (
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/gpnb/gpnb/dsl"
	"github.com/gpnb/gpnb/gplib/internal/cov"
)

// Values converts what a user gave for one of a model's columns. The role names it in an error.
func Values(column cov.Column, data any, role string) ([]float64, error) {
	given, err := Columns(data, role)
	if err != nil {
		return nil, err
	}
	if len(given) != 1 {
		return nil, fmt.Errorf("%s takes values of one column, not of %d", role, len(given))
	}
	given[0].Place = func(int) string { return role }
	if err := RequireComplete(given); err != nil {
		return nil, err
	}
	x, err := Encode([]cov.Column{column}, given)
	if err != nil {
		return nil, err
	}
	return x[0], nil
}

// Place converts one number or date, which may be text.
func Place(v any, role string) (float64, error) {
	if text, ok := v.(string); ok {
		if number, err := strconv.ParseFloat(text, 64); err == nil {
			v = number
		}
	}
	places, err := Places([]any{v}, role)
	if err != nil {
		return 0, err
	}
	if len(places) != 1 {
		return 0, fmt.Errorf("%s needs one number or date, not %d", role, len(places))
	}
	return places[0], nil
}

// Span converts a positive distance: a number, or a duration such as "7d", which it gives in days.
func Span(v any, role string) (span float64, dated bool, err error) {
	if d, ok := v.(time.Duration); ok {
		span, dated = d.Hours()/24, true
	} else if formula, err := dsl.ParseFormula(fmt.Sprint(v)); err == nil && formula.Where == nil {
		if c, ok := formula.Body.(*dsl.Constant); ok && (c.Value.Kind == dsl.Number || c.Value.Kind == dsl.Duration) {
			span, dated = c.Value.Float(), c.Value.Kind == dsl.Duration
		}
	}
	if !(span > 0) || math.IsInf(span, 0) {
		return 0, false, fmt.Errorf(`%s(%.40s): give a number above 0, or for dates a span such as "7d" or "1y"`, role, fmt.Sprint(v))
	}
	return span, dated, nil
}
