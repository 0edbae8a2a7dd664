package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"time"

	gp "github.com/gpnb/gpnb/gplib"
)

// A score is how a method did on one problem's test rows.
type score struct {
	Cover95, Cover50, LogDensity, RMSE float64
	Seconds                            float64 // to fit and score
}

// fitAndScore judges gpnb under some options.
func fitAndScore(p problem, opts ...gp.Option) *score {
	ctx, began := context.Background(), time.Now()
	if p.likelihood == "probit" {
		m := must(gp.Classify(ctx, "se(ard)", p.X, p.Y, opts...))
		s := must(m.Score(ctx, p.TestX, p.TestY))
		return &score{LogDensity: s.LogScore, Seconds: time.Since(began).Seconds()}
	}
	covariance := "se(ard)+noise"
	if p.likelihood != "" {
		covariance = "se(ard)"
		opts = slices.Concat(opts, []gp.Option{gp.Likelihood(p.likelihood)})
	}
	m := must(gp.Fit(ctx, covariance, p.X, p.Y, opts...))
	wide := must(m.Score(ctx, p.TestX, p.TestY))
	s := &score{Cover95: wide.Coverage, LogDensity: wide.LogScore, RMSE: wide.RMSE, Seconds: time.Since(began).Seconds()}
	if p.likelihood == "" {
		s.Cover50 = must(m.Score(ctx, p.TestX, p.TestY, gp.Level(0.5))).Coverage
	}
	return s
}

// scikitLearn judges it on all the problems, in one process.
func scikitLearn(python string, problems []problem) (scores []*score) {
	cmd := exec.Command(python, "bench/honesty/scikit.py")
	cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	cmd.Stdin = bytes.NewReader(must(json.Marshal(problems)))
	cmd.Stderr = os.Stderr
	check(json.Unmarshal(must(cmd.Output()), &scores))
	return scores
}
