package gplib

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/task"
)

// A backwardCluster works on batches as they travel, and answers in reverse.
type backwardCluster struct{ tasks *int }

func (c backwardCluster) Run(ctx context.Context, b task.Batch, done func(task.Outcome) error) error {
	var outcomes []task.Outcome
	err := task.Work(ctx, b, func(o task.Outcome) error { outcomes = append(outcomes, o); return nil })
	for _, o := range slices.Backward(outcomes) {
		if *c.tasks++; err == nil {
			err = done(o)
		}
	}
	return err
}

func TestSearchIsTheSameThroughACluster(t *testing.T) {
	x := apply(sequence(40), func(i int) float64 { return float64(i) })
	y := apply(x, func(v float64) float64 { return math.Sin(v) + math.Copysign(2, v-20.5) + 0.2*math.Sin(1e3*v*v) })
	var rankings []string
	sent := 0
	for _, on := range []task.Cluster{nil, backwardCluster{&sent}} {
		set, _ := newSettings("Search", []Option{Budget(25), Bases("const", "se", "periodic", "changepoint")}, "Budget", "Bases")
		s, err := newStructureSearch(x, y, set)
		if err != nil {
			t.Fatal(err)
		}
		s.on = on
		r, err := s.run(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		rankings = append(rankings, fmt.Sprintf("%#v", r.Rows))
	}
	if rankings[0] != rankings[1] || sent < 20 {
		t.Errorf("here:\n%s\nthrough %d tasks:\n%s", rankings[0], sent, rankings[1])
	}
}
