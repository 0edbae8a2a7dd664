package forecast

import (
	"context"
	"fmt"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/internal/task"
)

// A forecastTask asks for one series at some points. It is fitted first, unless it has an estimate.
type forecastTask struct {
	Request  Request
	Estimate *Estimate
	X        cov.Points
}

// An Outcome is what became of a series.
type Outcome struct {
	Estimate   *Estimate
	Prediction *Prediction
	Seconds    float64
}

var forecastTasks = task.Define("forecast", func(ctx context.Context, level float64, t forecastTask) (o Outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("a fault in gpnb: %v", cause)
		}
	}()
	began := time.Now()
	o.Estimate = t.Estimate
	if o.Estimate == nil {
		o.Estimate, err = t.Request.Fit(ctx)
		if err != nil {
			return o, err
		}
	}
	f, err := o.Estimate.Resume(ctx, t.Request)
	if err != nil {
		return o, err
	}
	o.Prediction, err = f.Predict(ctx, t.X, level)
	o.Seconds = time.Since(began).Seconds()
	return o, err
})

func newJob(title string, level float64, tasks []forecastTask) task.Job[float64, forecastTask] {
	job := task.Job[float64, forecastTask]{
		Title: title, Shared: level, Tasks: tasks,
		Seconds: func(t forecastTask) float64 { return t.Request.effort().seconds },
	}
	for _, t := range tasks {
		job.Bytes = max(job.Bytes, t.Request.effort().bytes)
	}
	return job
}

// effort guesses that of a fit, before any search for a season.
func (r Request) effort() effort {
	c := r.Calendar()
	return effortFor(r, seasonsOf(c.Periods(r.Times()), c, r.Times()))
}
