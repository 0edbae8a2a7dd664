package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/table"
)

type embedFlags struct {
	columns                          []string
	label, cov                       string
	method, optimizer, start         string
	dims, inducing, iterations, seed int
	noScale, pca, json               bool
	plot, save, csv                  string
	read                             *reader
}

// embedJSON may gain fields, and never loses one.
type embedJSON struct {
	Cov           string          `json:"cov"`
	LogLikelihood float64         `json:"log_likelihood"`
	EvidenceKind  gp.EvidenceKind `json:"evidence_kind"`
	Method        string          `json:"method"`
	N             int             `json:"n"`
	Iterations    int             `json:"iterations"`
	Evaluations   int             `json:"evaluations"`
	Seconds       float64         `json:"seconds"`
	Warnings      []string        `json:"warnings"`
	Relevance     []float64       `json:"relevance"`
	Latent        [][]float64     `json:"latent"`
	LatentSD      [][]float64     `json:"latent_sd,omitempty"`
	Rows          []int           `json:"rows"`
}

func embedCommand(flags *pflag.FlagSet) action {
	f := &embedFlags{}
	flags.IntVar(&f.dims, "dims", 2, "the number `N` of latent dimensions")
	flags.StringVar(&f.label, "label", "", "the `COL` that marks the rows, and is not embedded")
	flags.StringSliceVar(&f.columns, "columns", nil, "the columns to embed, `COL,...` (default: all but the label)")
	flags.StringVarP(&f.cov, "cov", "c", "", "the `COVARIANCE` (default: se+noise, or se(ard)+noise if variational)")
	flags.StringVar(&f.method, "method", "auto", "the `METHOD`: auto, exact or variational")
	flags.BoolVar(&f.noScale, "no-scale", false, "centre the columns, but do not scale them")
	flags.StringVar(&f.start, "start", "pca", "the first coordinates: `pca|isomap|FILE`")
	flags.StringVar(&f.optimizer, "optimizer", "lbfgs", "the `OPTIMIZER`: lbfgs or scg")
	flags.IntVar(&f.iterations, "iterations", 1000, "take at most `N` steps")
	flags.IntVar(&f.inducing, "inducing", 0, "the number `N` of inducing points, if variational (default 40)")
	flags.IntVar(&f.seed, "seed", 1, "the seed `N` of the fit")
	flags.StringVar(&f.plot, "plot", "", "draw the embedding in a .png, .svg or .pdf `FILE`")
	flags.BoolVar(&f.pca, "pca", false, "draw the principal components beside it")
	flags.StringVar(&f.csv, "csv", "", "write the coordinates and labels to `FILE`")
	flags.StringVar(&f.save, "save", "", "save the embedding in `FILE`")
	flags.BoolVar(&f.json, "json", false, "print one JSON object")
	f.read = newReader(flags)
	return f.run
}

func (f *embedFlags) options(ctx context.Context) ([]gp.Option, error) {
	switch {
	case f.dims < 1:
		return nil, usagef("--dims %d: give at least 1", f.dims)
	case f.pca && f.plot == "":
		return nil, usagef("--pca needs --plot")
	case !slices.Contains([]string{"auto", "exact", "variational"}, strings.ToLower(f.method)):
		return nil, usagef("there is no method %.40q for embed; choose from auto, exact, variational", f.method)
	}
	opts := []gp.Option{gp.Method(f.method), gp.Optimizer(f.optimizer), gp.Iterations(f.iterations), gp.Seed(f.seed)}
	if f.noScale {
		opts = append(opts, gp.NoScale())
	}
	if f.inducing != 0 {
		opts = append(opts, gp.Inducing(f.inducing))
	}
	if err := checkOptions(opts); err != nil {
		return nil, err
	}
	if word := gp.Start(f.start); word.Err() == nil {
		return append(opts, word), nil
	}
	start, err := table.Read(ctx, f.start, f.read.besideData()...)
	if err != nil {
		return nil, fmt.Errorf("--start is pca, isomap or a file: %w", err)
	}
	// What --csv wrote has further columns.
	if start.Names()[0] == "x0" && len(start.Names()) > f.dims {
		return append(opts, gp.Start(start.Columns()[:f.dims])), nil
	}
	return append(opts, gp.Start(start)), nil
}

func (f *embedFlags) run(ctx context.Context, args []string, stdout, stderr io.Writer) error {
	if err := wantArgs(args, "DATA"); err != nil {
		return err
	}
	outputs := outputFiles{plot: f.plot, model: f.save, table: f.csv}
	if err := outputs.check(args[0], f.start); err != nil {
		return err
	}
	ctx = withProgress(ctx, stderr)
	opts, err := f.options(ctx)
	if err != nil {
		return err
	}
	data, err := table.Read(ctx, args[0], f.read.options()...)
	if err != nil {
		return err
	}
	if f.label != "" {
		label, err := data.Col(f.label)
		if err != nil {
			return err
		}
		opts = append(opts, gp.Labels(label))
	}
	y, err := pick(data, f.columns)
	if err != nil {
		return err
	}
	began := time.Now()
	e, err := gp.Embed(ctx, f.cov, y, f.dims, opts...)
	if err != nil {
		return err
	}
	seconds, warnings := time.Since(began).Seconds(), append(append([]string{}, data.Warnings()...), e.Warnings()...)
	// The result comes first, so that a file that cannot be written does not cost the fit.
	if err := f.print(e, seconds, warnings, stdout, stderr); err != nil {
		return err
	}
	return f.write(ctx, e)
}

func (f *embedFlags) print(e *gp.Embedding, seconds float64, warnings []string, stdout, stderr io.Writer) error {
	summary := withoutWarnings(e)
	warnings = allWithFlags(warnings)
	printWarnings(stderr, warnings)
	if !f.json {
		_, err := fmt.Fprintf(stdout, "%s\n\n%s\n", summary, strings.TrimRight(e.Table().String(), "\n"))
		return err
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(embedJSON{
		Cov: e.Cov(), LogLikelihood: e.LogLikelihood(), EvidenceKind: e.EvidenceKind(), Method: e.Method(), N: e.Len(),
		Iterations: e.Iterations(), Evaluations: e.Evaluations(), Seconds: seconds, Warnings: warnings,
		Relevance: e.Relevance(), Latent: e.Latent(), LatentSD: e.LatentSD(), Rows: e.Rows(),
	})
}

func (f *embedFlags) write(ctx context.Context, e *gp.Embedding) error {
	if f.save != "" {
		if err := e.Save(f.save); err != nil {
			return err
		}
	}
	if f.csv != "" {
		if err := e.Table().Save(f.csv); err != nil {
			return err
		}
	}
	if f.plot == "" {
		return nil
	}
	var opts []gp.Option
	if f.pca {
		opts = append(opts, gp.PCA())
	}
	figure, err := e.Plot(ctx, opts...)
	if err != nil {
		return err
	}
	return figure.Save(f.plot)
}
