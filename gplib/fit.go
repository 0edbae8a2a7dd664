package gplib

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/check"
	"github.com/gpnb/gpnb/gplib/internal/likelihood"
	"github.com/gpnb/gpnb/gplib/internal/model"
)

// Fit regresses y on x under a covariance such as "se+noise":
//
//	m := gp.Fit("se+noise", t.Col("day"), t.Col("sales"))
//
// The parameters that the string leaves open are set by maximum evidence or, where it gives
// priors, at the posterior mode. Predictions, plots, samples and scores average over
// the values that the data allow, unless [BestFit] is given. Rows with a missing value are dropped.
//
// An empty covariance is "se(ard)+noise", or "se(ard)" for counts and classes. Longitude and
// latitude are then read as a sphere. A Matérn term stands in for se on more than 30 such
// places, and for a numeric y on more than 10,000 rows of several columns.
//
// Options: [Likelihood], [Transform], [Mean], [MeanOnly], [MeanFunc], [Errors], [Trials], [Term], [Method], [Inducing],
// [Optimizer], [Thorough], [BestFit], [Bayes], [Draws], [Seed]; for the chains of Bayes, [On],
// [Jobs], [JobFolder].
func Fit(ctx context.Context, covariance string, x, y any, opts ...Option) (*Model, error) {
	s, err := newSettings("Fit", opts)
	if err != nil {
		return nil, err
	}
	return s.fit(ctx, covariance, x, y)
}

// A Classifier is a [Model] whose y is a class. It has the same methods, and its
// predictions and scores fill in their fields for classes.
type Classifier = Model

// Classify learns the probability of each label from x, under a covariance such
// as "se(ard)". Labels are texts, whole numbers or booleans; rows with a missing
// one are dropped. With more than two classes each has a latent function: they
// share the covariance, unless the string lists one for each between semicolons.
//
// Options: [Likelihood], [PerClass], [Method], [Inducing], [Mean], [MeanOnly], [MeanFunc],
// [Term], [Optimizer], [Thorough], [BestFit], [Bayes], [Draws], [Seed], and for the chains [On], [Jobs], [JobFolder].
func Classify(ctx context.Context, covariance string, x, labels any, opts ...Option) (*Classifier, error) {
	s, err := newSettings("Classify", opts)
	if err != nil {
		return nil, err
	}
	s.Classify = true
	if !s.Classes() {
		return nil, fmt.Errorf("the %s likelihood is for numbers, not classes; choose from %s, or use gp.Fit",
			s.Spec.Likelihood, strings.Join(likelihood.Names(likelihood.Classes), ", "))
	}
	return s.fit(ctx, covariance, x, labels)
}

func (s settings) fit(ctx context.Context, covariance string, x, y any) (*Model, error) {
	on, err := s.tasks.cluster(s.Spec.Functions)
	if err != nil {
		return nil, err
	}
	if on != nil && !s.Spec.Bayes {
		return nil, errors.New("one fit is one task, so a cluster cannot speed it up; gp.On serves gp.Bayes, gp.FitBy, gp.Search and CrossValidate")
	}
	request, err := s.request(covariance, s.Narrow(covariance, x), y)
	if err != nil {
		return nil, err
	}
	f, err := check.Fit(ctx, request, on)
	if err != nil {
		return nil, err
	}
	return &Model{f}, nil
}

// request checks the string and converts the user's data.
func (s settings) request(covariance string, x, y any) (model.Request, error) {
	s.Spec.Cov = covariance
	if err := s.Spec.CheckCov(); err != nil {
		return model.Request{}, err
	}
	return s.Read(x, y)
}
