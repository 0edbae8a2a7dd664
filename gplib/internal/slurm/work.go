package slurm

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/task"
)

// Work does the kth share of a round. What has finished is written even if ctx
// is cancelled, as it is by Slurm's SIGTERM.
func Work(ctx context.Context, round string, k int) error {
	round, err := filepath.Abs(round)
	if err != nil {
		return err
	}
	var b task.Batch
	var s share
	dir := filepath.Dir(round)
	if err := cmp.Or(readJSON(sharePath(round, k), &s), readJSON(filepath.Join(dir, batchFile), &b)); err != nil {
		return err
	}
	b.Tasks = s.Tasks
	if len(s.Indices) != len(s.Tasks) {
		return fmt.Errorf("%s is damaged", sharePath(round, k))
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	outcomes, written := make(chan task.Outcome, len(s.Tasks)), make(chan error, 1)
	go func() {
		written <- writeInBatches(dir, outcomes)
		stop()
	}()
	err = task.Work(ctx, b, func(o task.Outcome) error {
		o.Index = s.Indices[o.Index]
		if s.Eager {
			return writeResults(dir, []task.Outcome{o})
		}
		outcomes <- o
		return nil
	})
	close(outcomes)
	return cmp.Or(<-written, err)
}

// writeInBatches writes as often as the results are looked for, since shared file systems are slow with many small files.
func writeInBatches(dir string, outcomes <-chan task.Outcome) error {
	var held []task.Outcome
	var due <-chan time.Time
	for began, open := time.Now(), true; open; {
		var o task.Outcome
		select {
		case o, open = <-outcomes:
			if open {
				held = append(held, o)
				if len(held) == 1 {
					due = time.After(pause(began))
				}
				continue
			}
		case <-due:
		}
		if held != nil {
			if err := writeResults(dir, held); err != nil {
				return err
			}
		}
		held = nil
	}
	return nil
}

func readJSON(path string, into any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := task.Decode(text, into); err != nil {
		return fmt.Errorf("%s is damaged, or from another version of gpnb: %w", path, err)
	}
	return nil
}
