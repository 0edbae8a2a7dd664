package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/internal/progress"
)

const (
	// maxAttempts is how often a task may be cut off, and how many rounds in a row may finish nothing.
	maxAttempts = 3

	shortestPause, longestPause = 300 * time.Millisecond, 30 * time.Second
)

// limits are on waiting. Tests shorten them.
var limits = struct {
	patience time.Duration // for squeue or sbatch to work again, as while the controller restarts
	sbatch   time.Duration // for one call, which itself retries a full queue for 120 s
	grace    time.Duration // for that call after an interrupt, and before its slowness is told
	misfit   time.Duration // for the scheduler to replace its first reason with the true one
}{patience: 10 * time.Minute, sbatch: 5 * time.Minute, grace: 3 * time.Second, misfit: 5 * time.Second}

// A Cluster says how to submit. The zero value takes the defaults.
type Cluster struct {
	Options []string // for sbatch
	Jobs    int      // in an array
	Folder  string
}

// Run implements [task.Cluster].
func (c Cluster) Run(ctx context.Context, b task.Batch, done func(task.Outcome) error) error {
	if err := findCommands(); err != nil {
		return err
	}
	program, err := findProgram()
	if err != nil {
		return err
	}
	f, err := openFolder(c.Folder, program, b)
	if err != nil {
		return fmt.Errorf("the folder for the Slurm jobs: %w", err)
	}
	r := &run{Cluster: c, batch: b, folder: f, done: done, ledger: newLedger(b.Seconds)}
	// A failure may have been the node's, so one from an earlier run is tried again.
	if err := r.collect(false); err != nil || r.left == 0 {
		return err
	}
	return r.end(ctx, r.drive(ctx))
}

// A run is one process's view of a batch.
type run struct {
	Cluster
	*ledger
	batch  task.Batch
	folder *folder
	done   func(task.Outcome) error

	answered int      // tasks that a worker finished
	round    *round   // the latest that this run submitted, until it is judged
	unsent   *round   // one that sbatch has not confirmed
	rounds   []string // the folders of all of them
	lost     bool     // a task was given up

	refusedSince time.Time // when sbatch began to fail, if it is failing
	misfitSince  time.Time // when the jobs began to look too large for their partition, if they do
	told         []string  // the notices so far
}

// A round is one job array.
type round struct {
	dir, id  string
	shares   [][]int // the tasks of each job, in order
	answered int     // before it began
}

// errOutOfTouch ends a run whose jobs may well be sound.
var errOutOfTouch = errors.New("the jobs were left alone, so repeat the command to take them up")

func (r *run) drive(ctx context.Context) error {
	began := time.Now()
	var heard time.Time // from squeue
	// A shared file system may show a file late, so the queue must be empty twice running.
	for wasEmpty := true; ; {
		jobs, queueErr := list(ctx, r.folder.jobName)
		if err := r.collect(true); err != nil || r.left == 0 {
			return err
		}
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case queueErr != nil && heard.IsZero() && !passing(queueErr, false):
			return queueErr
		case queueErr != nil && time.Since(cmp.Or(heard, began)) > limits.patience:
			return fmt.Errorf("%w; %w", queueErr, errOutOfTouch)
		case queueErr != nil:
			r.report(ctx, "squeue does not answer")
			r.notify(ctx, fmt.Sprintf("%v; trying again", queueErr))
		case jobs.empty() && wasEmpty:
			if err := r.nextRound(ctx); err != nil || r.left == 0 {
				return err
			}
			heard, wasEmpty = time.Now(), false
		default:
			if err := r.watch(ctx, jobs); err != nil {
				return err
			}
			heard, wasEmpty = time.Now(), jobs.empty()
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause(began)):
		}
	}
}

// watch reports on the queue, and returns an error if its jobs can never start.
func (r *run) watch(ctx context.Context, jobs queue) error {
	if r.unsent != nil && !jobs.empty() { // it was the answer to sbatch that was lost
		r.sent(jobs.arrayID)
	}
	if !jobs.misfit(ctx) {
		r.misfitSince = time.Time{}
	} else if r.misfitSince.IsZero() {
		r.misfitSince = time.Now()
	} else if time.Since(r.misfitSince) > limits.misfit {
		return jobs.neverStarts()
	}
	if jobs.hopeless() {
		return jobs.neverStarts()
	}
	if jobs.running == 0 && jobs.reason != "" {
		r.notify(ctx, fmt.Sprintf("the jobs wait in Slurm's queue (%s); see squeue --name=%s", jobs.reason, r.folder.jobName))
	}
	r.report(ctx, jobs.String())
	return nil
}

// notify says a thing once.
func (r *run) notify(ctx context.Context, text string) {
	if !slices.Contains(r.told, text) {
		r.told = append(r.told, text)
		progress.Notify(ctx, text)
	}
}

// pause is a tenth of the time so far, within limits: a long run asks little of Slurm.
func pause(began time.Time) time.Duration {
	return max(shortestPause, min(longestPause, time.Since(began)/10))
}

func (r *run) report(ctx context.Context, state string) {
	n := len(r.batch.Tasks)
	detail := fmt.Sprintf("%s of %s done; Slurm: %s", phrase.Int(n-r.left), phrase.Int(n), state)
	if len(r.rounds) > 1 {
		detail += fmt.Sprintf(" (round %d)", len(r.rounds))
	}
	progress.Report(ctx, progress.Update{Task: r.batch.Title, Fraction: float64(n-r.left) / float64(n), Detail: detail})
}

// collect passes on the outcomes that have come since the last call.
func (r *run) collect(withFailures bool) error {
	return r.folder.readResults(func(o task.Outcome) error {
		if o.Failure != "" && !withFailures || !r.finish(o.Index) {
			return nil
		}
		r.answered++
		return r.done(o)
	})
}

// nextRound gives up the tasks that have had their attempts, and submits the rest.
func (r *run) nextRound(ctx context.Context) error {
	if err := r.judgeRound(); err != nil || r.left == 0 {
		return err
	}
	if r.unsent == nil {
		if err := r.writeRound(ctx); err != nil {
			return err
		}
	}
	return r.send(ctx)
}

func (r *run) writeRound(ctx context.Context) error {
	if r.rounds == nil {
		r.Jobs = jobCount(r.Jobs, r.secondsLeft(), maxArraySize(ctx))
		if err := r.folder.prepare(r.batch); err != nil {
			return err
		}
	}
	shares := r.deal(r.Jobs)
	dir, err := r.folder.writeRound(ctx, r.batch, shares, r.rounds != nil)
	if err != nil {
		os.RemoveAll(dir)
		return err
	}
	r.unsent = &round{dir: dir, shares: shares, answered: r.answered}
	r.rounds = append(r.rounds, dir)
	return nil
}

// send submits the unsent round. After a passing failure the round stays unsent, for
// the jobs may have been queued all the same, and only the queue can tell.
func (r *run) send(ctx context.Context) error {
	r.report(ctx, "submitting")
	slow := time.AfterFunc(limits.grace, func() { progress.Notify(ctx, "sbatch is waiting, as it does when Slurm's queue is full") })
	id, err := submit(ctx, r.Options, r.folder.jobName, r.unsent.dir, r.folder.script(), len(r.unsent.shares))
	slow.Stop()
	if err == nil {
		r.sent(id)
		r.report(ctx, "submitted")
		return nil
	}
	if r.refusedSince.IsZero() {
		r.refusedSince = time.Now()
	}
	if !passing(err, true) || time.Since(r.refusedSince) > limits.patience {
		return err
	}
	r.report(ctx, err.Error())
	r.notify(ctx, fmt.Sprintf("%v; trying again", err))
	return nil
}

func (r *run) sent(id string) {
	r.round, r.unsent = r.unsent, nil
	r.round.id = id
	r.refusedSince = time.Time{}
}

func (r *run) judgeRound() error {
	last := r.round
	if last == nil {
		return nil
	}
	r.round = nil
	for _, l := range r.judge(last.shares, r.answered > last.answered) {
		why := fmt.Sprintf("after %d attempts, Slurm job %s_%d %s", maxAttempts, last.id, l.share, lastWords(last.dir, l.share))
		r.lost = true
		if r.answered == 0 {
			return fmt.Errorf("no task finished: %s", why)
		}
		if err := r.done(task.Outcome{Index: l.task, Failure: "not finished: " + why}); err != nil {
			return err
		}
	}
	return nil
}

// end cancels what is no longer wanted, and removes the tasks unless their logs may tell something.
func (r *run) end(ctx context.Context, err error) error {
	if errors.Is(err, errOutOfTouch) {
		return err
	}
	// After a success, a running job is about to end well.
	cancelErr := cancel(context.WithoutCancel(ctx), r.folder.jobName, err == nil)
	if cancelErr != nil && err != nil && r.rounds != nil {
		return fmt.Errorf("%w; cancel the jobs with scancel --name=%s, as this failed: %w", err, r.folder.jobName, cancelErr)
	}
	if !r.lost {
		for _, dir := range r.rounds {
			os.RemoveAll(dir)
		}
	}
	return err
}
