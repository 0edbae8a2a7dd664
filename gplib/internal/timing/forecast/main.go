// Forecast shows bench/forecast/learn.py what each value of the parameters would have forecast.
// It reads priors and series as JSON, and for each series writes float32s:
//
//	for each transform: the log evidence, or NaN if the priors do not apply; then
//	for each point: its log weight, log theta, and the means and variances of the transformed y.
package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"log"
	"math"
	"os"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/calendar"
	"github.com/gpnb/gpnb/gplib/internal/forecast"
	"github.com/gpnb/gpnb/gplib/internal/list"
)

type problem struct {
	Priors          forecast.Learnt
	Horizon, Points int
	Series          []series
}

type series struct {
	Dates []string
	Y     []float64
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	var p problem
	if err := json.NewDecoder(os.Stdin).Decode(&p); err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	for _, s := range p.Series {
		numbers, err := p.sample(ctx, s)
		if err != nil {
			return err
		}
		if err := binary.Write(out, binary.LittleEndian, list.Map(numbers, func(v float64) float32 { return float32(v) })); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (p problem) sample(ctx context.Context, s series) (numbers []float64, err error) {
	const transforms = 3
	r, err := forecast.Settings{Seed: 1}.Read(s.Dates, s.Y)
	if err != nil {
		return nil, err
	}
	_, x, err := r.Ask(forecast.Query{Horizon: calendar.Length{Steps: float64(p.Horizon)}})
	if err != nil {
		return nil, err
	}
	clouds, err := r.Clouds(ctx, p.Priors, x, p.Points)
	if errors.Is(err, forecast.ErrUnusual) {
		return slices.Repeat([]float64{math.NaN()}, transforms*(1+p.Points*(1+len(p.Priors.Priors)+2*p.Horizon))), nil
	}
	for _, c := range clouds {
		numbers = append(numbers, c.LogEvidence)
		for k := range p.Points {
			i, logWeight := 0, math.Inf(-1) // for a point that had no density
			if k < len(c.X) {
				i, logWeight = k, c.LogWeights[k]
			}
			numbers = append(numbers, slices.Concat([]float64{logWeight}, c.X[i], c.Forecasts[i].Mean, c.Forecasts[i].Variance)...)
		}
	}
	return numbers, err
}
