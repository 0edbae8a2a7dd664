package gplib

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/fit"
)

// Load opens a model that [Model.Save] wrote. It is not fitted again. A model
// that was made with Go functions needs the same ones.
//
// Options: [Term], [MeanFunc].
func Load(path string, opts ...Option) (*Model, error) {
	s, err := newSettings("Load", opts, "Term", "MeanFunc")
	if err != nil {
		return nil, err
	}
	return load(path, func(text []byte) (*Model, error) { return decodeModel(context.Background(), text, s.fitSettings) })
}

// load decodes the content of a saved file, and names the file in any error.
func load[T any](path string, decode func(text []byte) (*T, error)) (*T, error) {
	text, err := readArchive(path)
	if err != nil {
		return nil, err
	}
	v, err := decode(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return v, nil
}

var savedKinds = map[string]struct{ what, loader string }{
	modelKind:     {"one model", "gp.Load"},
	embeddingKind: {"an embedding", "gp.LoadEmbedding"},
	mixtureKind:   {"a mixture", "gp.LoadMixture"},
	groupsKind:    {"the models of many groups", "gp.LoadGroups"},
}

// checkDecoded judges the outcome of decoding a file. The wrong kind goes first,
// as it explains fields of the wrong type.
func checkDecoded(kind, want string, decoding error) error {
	found, known := savedKinds[cmp.Or(kind, modelKind)]
	switch {
	case !known:
		return fmt.Errorf("the file holds a saved %.40s, which %s does not open", kind, savedKinds[want].loader)
	case found != savedKinds[want]:
		return fmt.Errorf("the file holds %s, not %s; open it with %s", found.what, savedKinds[want].what, found.loader)
	case decoding != nil:
		return damaged("a field has the wrong type")
	}
	return nil
}

func decodeModel(ctx context.Context, text []byte, given fitSettings) (*Model, error) {
	var s savedModel
	err := json.Unmarshal(text, &s)
	if err := checkDecoded(s.Kind, modelKind, err); err != nil {
		return nil, err
	}
	return s.restore(ctx, given)
}

// outline returns the model without its engine and posterior, which is enough to
// describe its data and parameters. It costs no factorisation.
func (s *savedModel) outline(given fitSettings) (_ *Model, err error) {
	if problem := s.problem(); problem != "" {
		return nil, damaged(problem)
	}
	if err := s.checkFunctions(given); err != nil {
		return nil, err
	}
	m := &Model{
		output: s.Output, warnings: s.Warnings, notes: s.Notes, search: &fit.Result{Evaluations: s.Fit.Evaluations},
		data: observations{y: s.Y, errors: s.Errors, rows: sequence(len(s.Y))},
		settings: fitSettings{
			mean: s.Mean.Name, meanFunc: given.meanFunc, terms: given.terms, method: s.Method,
			optimizer: s.Fit.Optimizer, thorough: s.Fit.Thorough, bayes: s.Fit.Bayes, draws: s.Fit.Draws, seed: s.Fit.Seed,
		},
	}
	if m.settings.response, err = s.response(); err != nil {
		return nil, err
	}
	var columns []cov.Column
	for _, in := range s.Inputs {
		columns, m.data.x = append(columns, cov.Column{Name: in.Name, Time: in.Time, Levels: in.Levels, Origin: in.Origin}), append(m.data.x, in.Values)
	}
	if err := m.bind(s.Cov, columns); err != nil {
		return nil, err
	}
	if m.theta, err = byParam(m.cov, s.Parameters, nil); err != nil || !validTheta(m.cov, m.theta) {
		return nil, damaged("its parameters do not suit its covariance")
	}
	if s.Chains != nil {
		if m.chains, err = s.Chains.decode(m.cov, m.theta); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// restore returns the model, given its Go functions.
func (s *savedModel) restore(ctx context.Context, given fitSettings) (*Model, error) {
	m, err := s.outline(given)
	if err != nil {
		return nil, err
	}
	// The engine is the one that was used; fitting again chooses as the user asked.
	if err := m.assemble(meanFunction{s.Mean.Name, s.Mean.Level, given.meanFunc, (*cov.Trend)(s.Mean.Trend)}); err != nil {
		return nil, err
	}
	m.settings.method = s.Fit.Method
	if err := m.loadInducing(s.Inducing); err != nil {
		return nil, err
	}
	if err := m.condition(ctx, m.theta); err != nil {
		return nil, err
	}
	// The checksum vouches for all but the Go functions. Rounding may differ between machines.
	if now := m.posterior.LogEvidence(); (s.UserTerms != nil || given.meanFunc != nil) && m.posterior.Warnings() == nil && math.Abs(now-s.Evidence) > 1e-4*max(1, math.Abs(now)) {
		return nil, fmt.Errorf("the model's Go functions are not those that it was saved with: they give a log evidence of %.6g, not %.6g", now, s.Evidence)
	}
	return m, nil
}

// response returns the saved likelihood, once it has checked y against it.
func (s *savedModel) response() (response, error) {
	r, err := newResponse(cmp.Or(s.Likelihood, "gaussian"), s.Classes)
	if err != nil {
		return nil, fmt.Errorf("%w; the file may need a newer gpnb", err)
	}
	y := any(s.Y)
	if classes, ok := r.(classResponse); ok {
		notClass := func(v float64) bool { return v < 0 || v >= float64(len(s.Classes)) || v != math.Trunc(v) }
		if classes.check() != nil || slices.ContainsFunc(s.Y, notClass) || len(slices.Compact(slices.Sorted(slices.Values(s.Classes)))) < len(s.Classes) {
			return nil, damaged("its classes are not valid")
		}
		y = s.Classes
	}
	if _, err := r.read(y); err != nil {
		return nil, damaged("its y does not suit its likelihood")
	}
	return r, nil
}

// problem returns what makes the file impossible, or "".
func (s *savedModel) problem() string {
	n := len(s.Y)
	usable := func(v []float64) bool {
		return len(v) == n && !slices.ContainsFunc(v, func(x float64) bool { return math.Abs(x) > maxMagnitude })
	}
	badInput := func(in savedInput) bool {
		notLevel := func(v float64) bool { return v < 0 || v >= float64(len(in.Levels)) || v != math.Trunc(v) }
		return !usable(in.Values) || in.Levels != nil && slices.ContainsFunc(in.Values, notLevel)
	}
	badTrend := func(t *savedTrend) bool {
		return t.Degree < 0 || t.Degree > 2 || len(t.Centres) != len(t.Columns) || len(t.Scales) != len(t.Columns) ||
			slices.ContainsFunc(t.Columns, func(j int) bool { return j < 0 || j >= len(s.Inputs) })
	}
	switch {
	case n == 0 || len(s.Inputs) == 0 || len(s.Inputs) > maxColumns:
		return "it holds no data, or too many columns"
	case !usable(s.Y) || s.Errors != nil && !usable(s.Errors) || slices.ContainsFunc(s.Inputs, badInput):
		return "its columns do not agree"
	case s.Mean.Name != meanByFunction && !slices.Contains(meanNames, s.Mean.Name), s.Mean.Trend != nil && badTrend(s.Mean.Trend):
		return "its mean function is not valid"
	case !slices.Contains(methodNames, s.Method) || !slices.Contains(methodNames, s.Fit.Method) || s.Fit.Draws < 0 || s.Fit.Draws > maxDraws:
		return "its method is not valid"
	}
	return ""
}

// checkFunctions says which Go functions the model needs and was not given.
func (s *savedModel) checkFunctions(given fitSettings) error {
	var missing []string
	for _, signature := range s.UserTerms {
		name, _, _ := strings.Cut(signature, "(")
		if !slices.ContainsFunc(given.terms, func(k *cov.Kind) bool { return k.Name == name }) {
			missing = append(missing, fmt.Sprintf("gp.Term(%.200q, k)", signature))
		}
	}
	if s.Mean.Name == meanByFunction && given.meanFunc == nil {
		missing = append(missing, "gp.MeanFunc(f)")
	}
	if missing != nil {
		return fmt.Errorf("the model uses Go functions, which a file cannot hold; load it with gp.Load(path, %s)", strings.Join(slices.Compact(missing), ", "))
	}
	if s.Mean.Name != meanByFunction && given.meanFunc != nil {
		return fmt.Errorf("the model's mean is %s, not a Go function; leave out gp.MeanFunc", s.Mean.Name)
	}
	return nil
}

// byParam orders values that are saved by key as theta is, leaving a zero for those that skip allows.
func byParam[T any](c *cov.Covariance, saved map[string][]T, skip func(cov.Param) bool) ([]T, error) {
	values := make([]T, len(c.Params))
	for i, p := range c.Params {
		if list, k := saved[p.Key], max(0, p.Element); k < len(list) {
			values[i] = list[k]
		} else if skip == nil || !skip(p) {
			return nil, damaged("it lacks the parameter " + p.String())
		}
	}
	return values, nil
}

func validTheta(c *cov.Covariance, theta []float64) bool {
	return !slices.ContainsFunc(sequence(len(theta)), func(i int) bool { return theta[i] < 0 && c.Params[i].Role.Positive() })
}

func (s *savedChains) decode(c *cov.Covariance, theta []float64) (*fit.Chains, error) {
	draws, err := byParam(c, s.Draws, func(p cov.Param) bool { return p.Fixed })
	if err != nil {
		return nil, err
	}
	first := slices.IndexFunc(c.Params, func(p cov.Param) bool { return !p.Fixed })
	if first < 0 || len(draws[first]) == 0 || len(draws[first][0]) == 0 {
		return nil, damaged("its chains are empty")
	}
	chains, length := len(draws[first]), len(draws[first][0])
	for i, p := range c.Params {
		if !p.Fixed && (len(draws[i]) != chains || slices.ContainsFunc(draws[i], func(chain []float64) bool { return len(chain) != length })) {
			return nil, damaged("its chains differ in length")
		}
	}
	out := &fit.Chains{LogEvidence: s.LogEvidence, Divergences: s.Divergences}
	for chain := range chains {
		out.Draws = append(out.Draws, apply(sequence(length), func(draw int) []float64 {
			at := slices.Clone(theta)
			for i, p := range c.Params {
				if !p.Fixed {
					at[i] = draws[i][chain][draw]
				}
			}
			return at
		}))
	}
	return out, nil
}
