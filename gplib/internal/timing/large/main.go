// Large times the large-data engines for bench/large.py.
//
// Usage: large TASK COVARIANCE COLUMNS FILE [FILE]
//
// A file holds COLUMNS columns of float64, little-endian, one after another, and
// y last. The tasks are
//
//	evidence  the state-space evidence, from the rows as they are
//	bound     the sparse bound and its gradient, at the second file's rows
//	fit       a whole default fit, scored on the second file if there is one
//
// It prints one JSON object.
package main

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"log"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
	"github.com/gpnb/gpnb/gplib/internal/sparse"
	"github.com/gpnb/gpnb/gplib/internal/statespace"
)

const repeats = 3

type result struct {
	Seconds   float64 `json:"seconds"`
	Value     float64 `json:"value"`
	RMSE      float64 `json:"rmse"`
	Coverage  float64 `json:"coverage"`
	Megabytes float64 `json:"megabytes"` // the most that the process has held
	Method    string  `json:"method"`
}

func main() {
	if len(os.Args) < 5 {
		log.Fatal("usage: large evidence|bound|fit COVARIANCE COLUMNS FILE [FILE]")
	}
	task, source, columns := os.Args[1], os.Args[2], must(strconv.Atoi(os.Args[3]))
	var data []exact.Problem
	for _, path := range os.Args[4:] {
		data = append(data, read(path, columns))
	}
	var r result
	if task == "fit" {
		r = fit(source, data)
	} else {
		r = evaluate(task, source, data)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	r.Megabytes = float64(stats.Sys) / 1e6
	must(0, json.NewEncoder(os.Stdout).Encode(r))
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func read(path string, columns int) exact.Problem {
	file := must(os.Open(path))
	values := make([]float64, must(file.Stat()).Size()/8)
	for part := range slices.Chunk(values, 1<<14) {
		must(0, binary.Read(file, binary.LittleEndian, part))
	}
	must(0, file.Close())
	all := slices.Collect(slices.Chunk(values, len(values)/columns))
	return exact.Problem{X: all[:columns-1], Y: all[columns-1]}
}

func inputs(x cov.Points) (columns []any) {
	for _, column := range x {
		columns = append(columns, column)
	}
	return columns
}

func fit(source string, data []exact.Problem) result {
	ctx, began := context.Background(), time.Now()
	m := must(gp.Fit(ctx, source, inputs(data[0].X), data[0].Y))
	r := result{Seconds: time.Since(began).Seconds(), Value: m.LogEvidence(), Method: m.Method()}
	for _, test := range data[1:] {
		score := must(m.Score(ctx, inputs(test.X), test.Y))
		r.RMSE, r.Coverage = score.RMSE, score.Coverage
	}
	return r
}

func evaluate(task, source string, data []exact.Problem) result {
	ctx, w, p := context.Background(), linalg.NewWorker(0), data[0]
	p.Cov = must(cov.Bind(source, make([]cov.Column, len(p.X)), p.X, nil))
	var theta []float64
	for _, param := range p.Cov.Params {
		theta = append(theta, param.Value)
	}
	r := result{Seconds: math.Inf(1)}
	for range repeats {
		began := time.Now()
		if task == "evidence" {
			r.Value = must(statespace.Solve(ctx, w, statespace.NewSeries(p, must(p.Cov.StateSpace())), theta)).LogEvidence()
		} else {
			e := sparse.New(p, data[1].X, w)
			r.Value = must(e.Evidence(ctx, theta))
			must(0, e.Gradient(ctx, slices.Clone(theta)))
		}
		r.Seconds = min(r.Seconds, time.Since(began).Seconds())
	}
	return r
}
