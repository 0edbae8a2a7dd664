package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/internal/progress"
)

type searchFlags struct {
	fit        fitFlags // those that mean what they do for a fit
	flags      *pflag.FlagSet
	bases      []string
	candidates int
	timeLimit  time.Duration
	cluster    *clusterFlags
}

func searchCommand(flags *pflag.FlagSet) action {
	s := &searchFlags{flags: flags}
	f := &s.fit
	flags.StringSliceVarP(&f.x, "inputs", "x", nil, "the input columns, `COL,...` (default: all that no other flag names)")
	flags.StringVarP(&f.y, "output", "y", "", "the `COL` to predict (default: the last)")
	flags.StringSliceVar(&s.bases, "bases", nil, "build from these `TERM,...` (default: const, linear, se, the Matérns, rq, periodic, group and changepoint)")
	flags.IntVar(&s.candidates, "budget", 0, "fit at most `N` covariances (default: 300, or 1500 if thorough)")
	flags.DurationVar(&s.timeLimit, "time-limit", 0, "stop after about this `TIME`, such as 30s or 5m")
	flags.BoolVar(&f.thorough, "thorough", false, "follow more rivals of the best form")
	flags.StringVar(&f.mean, "mean", "", meanUsage())
	flags.StringVar(&f.errors, "errors", "", "the `COL` with the known standard deviation of each y")
	flags.IntVar(&f.seed, "seed", 1, "the seed `N` of starts, and of the rows that are tried in large data")
	flags.StringVar(&f.picture.file, "plot", "", "draw the best model in a .png, .svg or .pdf `FILE`")
	flags.StringVar(&f.save, "save", "", "save the best model in `FILE`")
	flags.BoolVar(&f.json, "json", false, "print one JSON object")
	s.cluster, f.read = newClusterFlags(flags), newReader(flags)
	return s.run
}

func (s *searchFlags) options() ([]gp.Option, error) {
	opts, err := s.cluster.options()
	if err != nil {
		return nil, err
	}
	opts = append(opts, gp.Seed(s.fit.seed))
	if s.fit.mean != "" {
		opts = append(opts, gp.Mean(s.fit.mean))
	}
	if s.flags.Changed("bases") {
		opts = append(opts, gp.Bases(s.bases...))
	}
	if s.flags.Changed("budget") {
		opts = append(opts, gp.Budget(s.candidates))
	}
	if s.flags.Changed("time-limit") {
		opts = append(opts, gp.TimeLimit(s.timeLimit))
	}
	if s.fit.thorough {
		opts = append(opts, gp.Thorough())
	}
	return opts, checkOptions(opts)
}

func (s *searchFlags) run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	if err := wantArgs(args, "DATA"); err != nil {
		return err
	}
	opts, err := s.options()
	if err != nil {
		return err
	}
	if err := (outputFiles{plot: s.fit.picture.file, model: s.fit.save}).check(args[0]); err != nil {
		return err
	}
	ctx = withLeaders(withProgress(ctx, stderr), stderr)
	data, err := readData(ctx, args[0], s.fit.read.options()...)
	if err != nil {
		return err
	}
	x, y, errors, err := s.fit.columns(data, nil)
	if err != nil {
		return err
	}
	if errors != nil {
		opts = append(opts, gp.Errors(errors))
	}
	opts = append(opts, s.fit.meanOnly(data, x)...)
	began := time.Now()
	r, err := gp.Search(ctx, x, y, opts...)
	if err != nil {
		return err
	}
	if err := s.print(stdout, stderr, r, time.Since(began), data.Warnings()); err != nil {
		return err
	}
	if r.Ended == gp.Interrupted {
		return s.writePartial(context.WithoutCancel(ctx), r.Best())
	}
	return s.fit.write(ctx, r.Best())
}

// writePartial writes the best model so far beside the files that were asked for,
// which may hold a better one. It returns an error that names what it wrote.
func (s *searchFlags) writePartial(ctx context.Context, best *gp.Model) error {
	f := s.fit
	var written []string
	for _, path := range []*string{&f.save, &f.picture.file} {
		if *path != "" {
			*path = marked(*path, "partial")
			written = append(written, *path)
		}
	}
	if written == nil {
		return context.Canceled
	}
	if err := f.write(ctx, best); err != nil {
		return fmt.Errorf("interrupted, and the best so far cannot be written: %w", err)
	}
	return fmt.Errorf("interrupted; the best so far is in %s", strings.Join(written, " and "))
}

// withLeaders prints each new leader on a line of its own, above a progress line.
func withLeaders(ctx context.Context, w io.Writer) context.Context {
	if !progress.Wanted(ctx) {
		return ctx
	}
	leader := "" // a search reports from one goroutine at a time
	return progress.With(ctx, func(u progress.Update) {
		status, ranking, ranked := strings.Cut(u.Detail, "\n")
		if first, _, _ := strings.Cut(ranking, "\n"); ranked && first != leader {
			progress.Report(ctx, progress.Update{Task: u.Task, Done: true})
			fmt.Fprintf(w, "%14s: %s\n", status, strings.TrimPrefix(first, "1. "))
			leader = first
		}
		u.Detail = status
		progress.Report(ctx, u)
	})
}

type (
	searchJSON struct {
		Models     []candidateJSON `json:"models"`
		N          int             `json:"n"`
		Candidates int             `json:"candidates"`
		Ended      gp.Ending       `json:"ended"`
		Seconds    float64         `json:"seconds"`
		Warnings   []string        `json:"warnings"`
		Notes      []string        `json:"notes"`
	}
	candidateJSON struct {
		Cov          string          `json:"cov"`
		LogEvidence  float64         `json:"log_evidence"`
		BIC          float64         `json:"bic"`
		Description  string          `json:"description"`
		Form         string          `json:"form"`
		Components   []string        `json:"components"`
		Fitted       int             `json:"fitted"`
		EvidenceKind gp.EvidenceKind `json:"evidence_kind"`
		BacktestRMSE *float64        `json:"backtest_rmse"`
	}
)

func (s *searchFlags) print(stdout, stderr io.Writer, r *gp.Ranking, took time.Duration, warnings []string) error {
	warnings = allWithFlags(slices.Concat(warnings, r.Warnings()))
	printWarnings(stderr, warnings)
	if !s.fit.json {
		_, err := fmt.Fprintln(stdout, withoutWarnings(r))
		return err
	}
	out := searchJSON{N: r.Best().Len(), Candidates: r.Tried, Ended: r.Ended, Seconds: took.Seconds(), Warnings: warnings, Notes: allWithFlags(r.Notes())}
	for _, c := range r.Rows {
		row := candidateJSON{c.Cov, c.LogEvidence, c.BIC, c.Description(), c.Form, c.Components, c.Fitted, c.EvidenceKind, nil}
		if !math.IsNaN(c.BacktestRMSE) {
			row.BacktestRMSE = &c.BacktestRMSE
		}
		out.Models = append(out.Models, row)
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(out)
}
