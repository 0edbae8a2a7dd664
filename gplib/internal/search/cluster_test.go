package search

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gpnb/gpnb/gplib/internal/list"
	"github.com/gpnb/gpnb/gplib/internal/model"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// A backwardCluster works on batches as they travel, and answers in reverse.
type backwardCluster struct{ tasks *int }

func (c backwardCluster) Run(ctx context.Context, b task.Batch, done func(task.Outcome) error) error {
	var outcomes []task.Outcome
	err := task.Work(ctx, b, func(o task.Outcome) error { outcomes = append(outcomes, o); return nil })
	for _, o := range slices.Backward(outcomes) {
		*c.tasks++
		if err == nil {
			err = done(o)
		}
	}
	return err
}

func TestSearchIsTheSameThroughACluster(t *testing.T) {
	x := list.Floats(40)
	y := list.Map(x, func(v float64) float64 { return math.Sin(v) + math.Copysign(2, v-20.5) + 0.2*math.Sin(1e3*v*v) })
	var rankings []string
	sent := 0
	for _, on := range []task.Cluster{nil, backwardCluster{&sent}} {
		request, err := model.Reader{Spec: model.DefaultSpec()}.Read(x, y)
		if err != nil {
			t.Fatal(err)
		}
		r, err := Run(t.Context(), request, Options{Budget: 25, Bases: []string{"const", "se", "periodic", "changepoint"}, On: on})
		if err != nil {
			t.Fatal(err)
		}
		rankings = append(rankings, fmt.Sprintf("%#v", r.Rows))
	}
	if rankings[0] != rankings[1] || sent < 20 {
		t.Errorf("here:\n%s\nthrough %d tasks:\n%s", rankings[0], sent, rankings[1])
	}
}
