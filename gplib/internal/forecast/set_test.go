package forecast

import (
	"context"
	"math"
	"reflect"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// A loopback is a cluster that works on batches as they travel.
type loopback struct{}

func (loopback) Run(ctx context.Context, b task.Batch, done func(task.Outcome) error) error {
	return task.Work(ctx, b, done)
}

func TestForecastsAreTheSameThroughACluster(t *testing.T) {
	const n = 48
	dates := list.Make(n, func(i int) float64 { return float64(i / 2) })
	y := list.Make(n, func(i int) float64 { return 9 + math.Sin(float64(i*i)) + 40*float64(i/20%2*(i%20/19)) })
	by := list.Make(n, func(i int) int { return i % 2 })
	var outcomes [][]Outcome
	for _, on := range []task.Cluster{nil, loopback{}} {
		s, err := NewSet(t.Context(), Settings{Seed: 1}, dates, y, by, Query{Level: 0.9}, on)
		if err == nil {
			s, err = s.Predict(t.Context(), Query{Level: 0.8}, on) // which sends the estimates
		}
		if err != nil || len(s.Forecast()) != 2 || len(s.Series[1].Estimate.Outliers) != 1 {
			t.Fatal(s, err)
		}
		outcomes = append(outcomes, list.Map(s.Series, func(one Series) Outcome { return Outcome{Prediction: one.Prediction} }))
	}
	if !reflect.DeepEqual(outcomes[0], outcomes[1]) {
		t.Errorf("here %+v, and through a cluster %+v", outcomes[0][0].Prediction, outcomes[1][0].Prediction)
	}
}
