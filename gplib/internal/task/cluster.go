package task

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
)

// A Cluster has other processes call [Work].
type Cluster interface {
	// Run calls done once for each task, from one goroutine, and ends at its first error.
	Run(ctx context.Context, b Batch, done func(Outcome) error) error
}

// A Batch is a [Job] as it travels.
type Batch struct {
	Kind    string
	Title   string
	Shared  json.RawMessage
	Tasks   []json.RawMessage
	Seconds []float64 // a guess for each task, or 0
	Bytes   float64
}

// An Outcome is a task's result as it travels, or why there is none.
type Outcome struct {
	Index   int
	Result  []byte
	Failure string
}

// Work does a batch's tasks here, starting them in order.
func Work(ctx context.Context, b Batch, done func(Outcome) error) error {
	work := kinds[b.Kind]
	if work == nil {
		return fmt.Errorf("this version of gpnb has no tasks of the kind %q", b.Kind)
	}
	return work(ctx, b, done)
}

func (k Kind[S, T, R]) work(ctx context.Context, b Batch, done func(Outcome) error) error {
	job := Job[S, T]{Tasks: make([]T, len(b.Tasks)), Bytes: b.Bytes}
	err := Decode(b.Shared, &job.Shared)
	for i := 0; i < len(b.Tasks) && err == nil; i++ {
		err = Decode(b.Tasks[i], &job.Tasks[i])
	}
	if err != nil {
		return fmt.Errorf("the tasks cannot be read, so another version of gpnb must have written them: %w", err)
	}
	return k.runHere(ctx, job, func(i int, result R, err error) error {
		if err != nil {
			return done(Outcome{Index: i, Failure: err.Error()})
		}
		var encoded bytes.Buffer
		if err := gob.NewEncoder(&encoded).Encode(result); err != nil {
			return err
		}
		return done(Outcome{Index: i, Result: encoded.Bytes()})
	})
}

// Decode reads a part of a task. It refuses a field that it does not know, for
// that would be a setting left out in silence.
func Decode(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}
