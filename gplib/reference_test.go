package gplib_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	gp "github.com/gpnb/gpnb/gplib"
)

// numbers reads a JSON number or a list of them.
type numbers []float64

func (n *numbers) UnmarshalJSON(text []byte) error {
	if text[0] != '[' {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]float64)(n))
}

// The values were computed in 50-digit arithmetic.
func TestRegressionReference(t *testing.T) {
	type reference struct {
		Name, Model, Mean, Hard string
		X                       [][]float64
		Y                       []float64
		TestX                   [][]float64 `json:"test_x"`
		NoiseSD                 []float64   `json:"noise_sd"`
		Expected                struct {
			LogEvidence float64 `json:"log_evidence"`
			Grad        map[string]numbers
			GradRaw     map[string]numbers `json:"grad_raw"`
			Mean        []float64
			LatentVar   []float64   `json:"latent_var"`
			ObsVar      []float64   `json:"obs_var"`
			LatentCov   [][]float64 `json:"latent_cov"`
			LOOMean     []float64   `json:"loo_mean"`
			LOOVar      []float64   `json:"loo_var"`
		}
	}
	for _, c := range readCases[reference]("regression.json") {
		t.Run(c.Name, func(t *testing.T) {
			tolerance, want := 1e-8, c.Expected
			if c.Hard != "" {
				tolerance = 1e-5
			}
			opts := []gp.Option{gp.Mean(map[string]string{"sample": "centre", "zero": "zero"}[c.Mean])}
			if c.NoiseSD != nil {
				opts = append(opts, gp.Errors(c.NoiseSD))
			}
			m := fit(t, c.Model, c.X, c.Y, opts...)
			near(t, "log evidence", m.LogEvidence(), want.LogEvidence, tolerance)

			grad := must(m.Gradient(t.Context()))
			maps.Copy(want.Grad, want.GradRaw)
			for key, g := range want.Grad {
				allNear(t, "gradient in "+key, grad[key], g, tolerance)
			}

			p := must(m.Predict(t.Context(), c.TestX, gp.Joint()))
			allNear(t, "mean", p.Mean, want.Mean, tolerance)
			allNear(t, "latent variance", squares(p.LatentSD), want.LatentVar, tolerance)
			allNear(t, "variance", squares(p.SD), want.ObsVar, tolerance)
			allNear(t, "latent covariance", slices.Concat(p.LatentCov...), slices.Concat(want.LatentCov...), tolerance)

			if len(c.Y) == 1 {
				return // nothing is left to predict from
			}
			left := must(m.LeaveOneOut(t.Context()))
			allNear(t, "leave-one-out mean", left.Mean, want.LOOMean, tolerance)
			allNear(t, "leave-one-out variance", squares(left.SD), want.LOOVar, tolerance)
		})
	}
}

// The values come from a 401×401 grid over the two parameters. Each tolerance is
// four Monte Carlo standard errors at the chains' own effective sample size.
func TestPosteriorReference(t *testing.T) {
	type reference struct {
		Name     string
		Priors   map[string]struct{ Mu, Sigma float64 }
		X        [][]float64
		Y        []float64
		TestX    [][]float64 `json:"test_x"`
		Expected struct {
			LogMarginal float64            `json:"log_marginal"`
			ParamMean   map[string]float64 `json:"log_param_mean"`
			ParamSD     map[string]float64 `json:"log_param_sd"`
			Correlation float64            `json:"log_param_corr"`
			Mean        []float64
			LatentVar   []float64          `json:"latent_var"`
			ObsVar      []float64          `json:"obs_var"`
			Lower       []float64          `json:"obs_q025"`
			Upper       []float64          `json:"obs_q975"`
			Mode        map[string]float64 `json:"map_in_log_space"`
		}
	}
	for _, c := range readCases[reference]("posterior.json") {
		t.Run(c.Name, func(t *testing.T) {
			l, sf, want := c.Priors["0.l"], c.Priors["0.sf"], c.Expected
			cov := fmt.Sprintf("se(l prior lognormal(%g,%g), sf prior lognormal(%g,%g))+noise(sn=0.3)", l.Mu, l.Sigma, sf.Mu, sf.Sigma)
			m := fit(t, cov, c.X, c.Y, gp.Bayes())
			if len(m.Warnings()) > 0 {
				t.Errorf("warnings: %q", m.Warnings())
			}
			chains := must(m.Chains())
			e := 4 / math.Sqrt(slices.Min(chains.ESS))
			if e > 0.11 {
				t.Fatalf("effective sample sizes are only %v", chains.ESS)
			}
			var logs [2][]float64
			for k, key := range chains.Keys {
				near(t, "mode of "+key, must(m.Param(key)), want.Mode[key], 1e-5)
				logs[k] = each(slices.Concat(chains.Draws[k]...), math.Log)
				mean, sd := stat.MeanStdDev(logs[k], nil)
				near(t, "mean of log "+key, mean, want.ParamMean[key], e*want.ParamSD[key])
				near(t, "sd of log "+key, sd, want.ParamSD[key], e*want.ParamSD[key])
			}
			near(t, "correlation", stat.Correlation(logs[0], logs[1], nil), want.Correlation, e)
			near(t, "log marginal", m.LogEvidence()-want.LogMarginal, 0, 0.03)

			p := must(m.Predict(t.Context(), c.TestX))
			for i, variance := range want.ObsVar {
				sd := math.Sqrt(variance)
				near(t, "mean", (p.Mean[i]-want.Mean[i])/sd, 0, e/2)
				near(t, "variance", p.SD[i]*p.SD[i]/variance, 1, 2*e)
				near(t, "latent variance", p.LatentSD[i]*p.LatentSD[i]/want.LatentVar[i], 1, 2*e)
				near(t, "lower", (p.Lower[i]-want.Lower[i])/sd, 0, 2*e)
				near(t, "upper", (p.Upper[i]-want.Upper[i])/sd, 0, 2*e)
			}
		})
	}
}

// The values are the best of up to 400 restarts.
func TestDefaultFitsReachTheBestKnownEvidence(t *testing.T) {
	type best struct {
		Data, Y, Model string
		X              []string
		LogEvidence    float64 `json:"log_evidence"`
	}
	for _, c := range readCases[best]("optima.json") {
		t.Run(c.Data+" "+c.Model, func(t *testing.T) {
			x, y := dataset(c.Data, c.X, c.Y)
			m := fit(t, c.Model, x, y)
			if m.LogEvidence() < c.LogEvidence-0.05 {
				t.Errorf("log evidence %.3f, want %.3f; got\n%v", m.LogEvidence(), c.LogEvidence, m)
			}
		})
	}
}
