// Package task runs independent tasks, such as groups, folds, candidates and
// chains: on goroutines that share the cores, or through a [Cluster].
package task

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/gpnb/gpnb/internal/progress"
)

// A Kind is a function from what a job's tasks share, and one task, to a result.
//
// For a cluster, S and T are written as JSON, whose bytes identify the job, and
// R as a gob, which keeps NaN. Only exported fields travel.
type Kind[S, T, R any] struct {
	name string
	do   func(ctx context.Context, shared S, task T) (R, error)
}

// kinds are the workers' side of every Kind.
var kinds = map[string]func(context.Context, Batch, func(Outcome) error) error{}

// Define makes a kind. Call it in the initialiser of a package's variable, so that
// a worker knows it too. The result of do must depend on its arguments alone, and
// it must not change them.
func Define[S, T, R any](name string, do func(ctx context.Context, shared S, task T) (R, error)) Kind[S, T, R] {
	if kinds[name] != nil {
		panic("task: two kinds are named " + name)
	}
	k := Kind[S, T, R]{name, do}
	kinds[name] = k.work
	return k
}

// A Job is some tasks of one kind.
type Job[S, T any] struct {
	Title  string // for reports of progress, such as "fitting groups"; "" for none
	Shared S
	Tasks  []T
	// Seconds, if set, guesses a task's time on one core. The longest then start
	// first, and a cluster packs the short ones together.
	Seconds func(T) float64
	Bytes   float64 // the memory of the largest task, which limits how many run at once
}

// Run does the tasks on a cluster or, if that is nil, here. It calls done once for
// each, in no fixed order but never two at a time, with its result or its error.
// An error from done ends the run.
func (k Kind[S, T, R]) Run(ctx context.Context, on Cluster, job Job[S, T], done func(i int, result R, err error) error) error {
	if len(job.Tasks) == 0 {
		return ctx.Err()
	}
	if job.Title == "" {
		ctx = progress.With(ctx, nil)
	}
	defer progress.Report(ctx, progress.Update{Task: job.Title, Fraction: 1, Done: true})
	if on == nil {
		return k.runHere(ctx, job, done)
	}
	batch, err := k.encode(job)
	if err != nil {
		return err
	}
	return on.Run(ctx, batch, func(o Outcome) error {
		var result R
		if o.Failure != "" {
			return done(o.Index, result, errors.New(o.Failure))
		}
		if err := gob.NewDecoder(bytes.NewReader(o.Result)).Decode(&result); err != nil {
			return fmt.Errorf("the result of task %d cannot be read, so another version of gpnb must have made it: %w", o.Index, err)
		}
		return done(o.Index, result, nil)
	})
}

// All is Run for tasks that must all succeed. It returns their results in order.
func (k Kind[S, T, R]) All(ctx context.Context, on Cluster, job Job[S, T]) ([]R, error) {
	results := make([]R, len(job.Tasks))
	return results, k.Run(ctx, on, job, func(i int, result R, err error) error {
		results[i] = result
		return err
	})
}

func (job Job[S, T]) seconds() []float64 {
	seconds := make([]float64, len(job.Tasks))
	for i, t := range job.Tasks {
		if job.Seconds != nil {
			seconds[i] = job.Seconds(t)
		}
	}
	return seconds
}

func (k Kind[S, T, R]) encode(job Job[S, T]) (b Batch, err error) {
	b = Batch{Kind: k.name, Title: job.Title, Seconds: job.seconds(), Bytes: job.Bytes, Tasks: make([]json.RawMessage, len(job.Tasks))}
	b.Shared, err = json.Marshal(job.Shared)
	for i := 0; i < len(job.Tasks) && err == nil; i++ {
		b.Tasks[i], err = json.Marshal(job.Tasks[i])
	}
	for { // a type that refuses to travel has said why
		refusal, ok := errors.AsType[*json.MarshalerError](err)
		if !ok {
			return b, err
		}
		err = refusal.Unwrap()
	}
}
