package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/infer"
	"github.com/gpnb/gpnb/gplib/internal/input"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/obs"
)

// A Reader turns a user's data into requests. Its Spec lacks what only the data can tell.
type Reader struct {
	Spec     Spec
	Extras   input.Extras
	Inducing any      // points, in any form that x may take
	Classify bool     // y is a class, under the default likelihood for so many unless the spec has one
	MeanOnly []string // columns that a term with no brackets leaves alone
	PerClass bool     // each class gets a copy of the covariance
}

// Classes reports whether y is read as labels.
func (r Reader) Classes() bool {
	if r.Spec.Likelihood == "" {
		return r.Classify
	}
	choice, err := likelihood.Parse(r.Spec.Likelihood)
	return err == nil && choice.Support == likelihood.Classes
}

// Read converts x and y.
func (r Reader) Read(x, y any) (Request, error) {
	inputs, err := input.Columns(x, "x")
	if err != nil {
		return Request{}, err
	}
	output, err := r.Output(y)
	if err != nil {
		return Request{}, err
	}
	inputs, warnings := input.InputsOnly(inputs, output, r.Extras)
	r.Spec.Cov = r.CovFor(inputs, output.Len())
	request, err := r.Request(inputs, output)
	request.Warnings = slices.Concat(warnings, request.Warnings)
	return request, err
}

// Output converts y to labels or to numbers.
func (r Reader) Output(y any) (input.Column, error) {
	if r.Classes() {
		return input.Labels(y, "y")
	}
	output, err := input.Numbers(y, "y")
	if _, text := errors.AsType[*input.TextError](err); text {
		return output, fmt.Errorf("%w; to predict labels, use gp.Classify", err)
	}
	return output, err
}

// Request keeps the complete rows of some columns, and finds any classes among them.
func (r Reader) Request(inputs []input.Column, output input.Column) (Request, error) {
	inputs, rows, warnings, err := input.Complete(inputs, output, r.Extras)
	if err != nil {
		return Request{}, err
	}
	spec := r.Spec
	spec.GivenRows = output.Len()
	spec.Output = cmp.Or(output.Name, "y")
	if r.Classes() {
		spec = r.withClasses(spec, output.Distinct(rows.Index))
	}
	choice, err := likelihood.Parse(spec.Likelihood)
	if err != nil {
		return Request{}, err
	}
	if err := checkClasses(choice.Kind, spec); err != nil {
		return Request{}, err
	}
	rows.Y, err = encodeOutput(choice.Kind, spec, output.Pick(rows.Index))
	if err != nil {
		return Request{}, err
	}
	inputs, rows, untried, err := asShares(choice.Kind, inputs, output, rows, true)
	if err != nil {
		return Request{}, err
	}
	warnings = append(warnings, untried...)
	spec.Columns, rows.X, err = input.Describe(inputs)
	if err != nil {
		return Request{}, err
	}
	if err := r.setAside(spec, rows.X, inputs); err != nil {
		return Request{}, err
	}
	if r.Inducing != nil {
		spec.Inducing.Points, err = readInducing(spec.Columns, r.Inducing)
	}
	return Request{Spec: spec, Rows: rows, Warnings: warnings}, err
}

// withClasses returns the spec with the classes, and the likelihood and covariance that follow from them.
func (r Reader) withClasses(spec Spec, classes []string) Spec {
	spec.Classes = classes
	listed := len(SplitCovs(spec.Cov)) > 1
	if spec.Likelihood == "" {
		spec.Likelihood = likelihood.ForClasses(len(classes), r.PerClass || listed).Name
	}
	if r.PerClass && !listed {
		spec.Cov = strings.Join(slices.Repeat([]string{spec.Cov}, min(len(classes), maxClasses)), "; ")
	}
	return spec
}

// encodeOutput checks a complete y, and turns labels into their places among the classes.
func encodeOutput(l *likelihood.Kind, spec Spec, y input.Column) ([]float64, error) {
	if err := spec.checkTransformable(l, y); err != nil {
		return nil, err
	}
	classes := spec.Classes
	for i, v := range y.Values {
		if classes == nil {
			if err := l.Check(v); err != nil {
				return nil, fmt.Errorf("%s: %w", y.Place(i), err)
			}
			continue
		}
		class := slices.Index(classes, y.Texts[i])
		if class < 0 {
			return nil, fmt.Errorf("%s: the model has no class %.40q; it has %.200s", y.Place(i), y.Texts[i], strings.Join(classes, ", "))
		}
		y.Values[i] = float64(class)
	}
	return y.Values, nil
}

func readInducing(columns []cov.Column, data any) (cov.Points, error) {
	points, err := input.Points(&cov.Covariance{Columns: columns}, data)
	if err != nil {
		return nil, fmt.Errorf("gp.Inducing: %w", err)
	}
	if points.Len() > infer.MaxInducing {
		return nil, fmt.Errorf("gp.Inducing has %d points; the limit is %d", points.Len(), infer.MaxInducing)
	}
	return points, nil
}

// ReadRows converts further data for a problem.
func (e *Estimate) ReadRows(x, y any, extras input.Extras) (rows obs.Rows, warnings []string, err error) {
	inputs, err := input.Align(e.Cov.Columns, x)
	if err != nil {
		return rows, nil, err
	}
	output, err := Reader{Spec: e.Spec}.Output(y)
	if err != nil {
		return rows, nil, err
	}
	inputs, rows, warnings, err = input.Complete(inputs, output, extras)
	if err != nil {
		return rows, nil, err
	}
	if output.Name != e.Spec.Output && slices.Contains(e.Inputs(), output.Name) {
		return rows, nil, fmt.Errorf("y is the column %q, which is an input of the model; it predicts %q", output.Name, e.Spec.Output)
	}
	rows.Y, err = encodeOutput(e.Likelihood.Kind, e.Spec, output.Pick(rows.Index))
	if err != nil {
		return rows, nil, err
	}
	inputs, rows, untried, err := asShares(e.Likelihood.Kind, inputs, output, rows, e.singleTrials())
	if err != nil {
		return rows, nil, err
	}
	warnings = append(warnings, untried...)
	rows.X, err = input.Encode(e.Cov.Columns, inputs)
	if err != nil {
		return rows, nil, err
	}
	return rows, warnings, cmp.Or(e.Cov.CheckPoints(rows.X), e.Mean.Check(rows.X, e.Theta, placesIn(inputs)))
}

// ReadQuery converts the points at which a user asks for a prediction, and their extras.
func (e *Estimate) ReadQuery(x any, extras input.Extras) (q Query, err error) {
	if input.LoneName(x) == e.Spec.Output && !slices.Contains(e.Inputs(), e.Spec.Output) {
		return q, fmt.Errorf("column %q is what the model predicts; give it %q", e.Spec.Output, e.Inputs())
	}
	q.X, err = e.ReadPoints(x)
	if err != nil {
		return q, err
	}
	return NewQuery(q.X, extras)
}

// NewQuery checks the user's extras for some points.
func NewQuery(x cov.Points, extras input.Extras) (q Query, err error) {
	if err := cmp.Or(input.RequireComplete(slices.Collect(maps.Values(extras))), checkTrials(extras)); err != nil {
		return q, err
	}
	q.X = x
	q.Extras, err = extras.Fill(x.Len(), "x")
	return q, err
}
