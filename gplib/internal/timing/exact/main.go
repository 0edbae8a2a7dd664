// Exact times one evidence and gradient, for bench/exact.py.
//
//	exact DATA.csv COVARIANCE REPEATS
//
// The last column is y. It prints the evidence, and the least wall time of the repeats.
package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"log"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/exact"
	"github.com/gpnb/gpnb/gplib/internal/linalg"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: exact DATA.csv COVARIANCE REPEATS")
	}
	ctx := context.Background()
	rows := must(csv.NewReader(must(os.Open(os.Args[1]))).ReadAll())
	values := make(cov.Points, len(rows[0]))
	for _, row := range rows[1:] {
		for j, text := range row {
			values[j] = append(values[j], must(strconv.ParseFloat(text, 64)))
		}
	}
	d := len(values) - 1
	c := must(cov.Bind(os.Args[2], make([]cov.Column, d), values[:d], nil))
	theta, grad := make([]float64, len(c.Params)), make([]float64, len(c.Params))
	for i, p := range c.Params {
		theta[i] = p.Value
	}
	e := exact.New(exact.Problem{Cov: c, X: values[:d], Y: values[d]}, linalg.NewWorker(0))
	evidence, least := 0.0, math.Inf(1)
	for range must(strconv.Atoi(os.Args[3])) {
		began := time.Now()
		evidence = must(e.Evidence(ctx, theta))
		must(0, e.Gradient(ctx, grad))
		least = min(least, time.Since(began).Seconds())
	}
	fmt.Println(evidence, least)
}
