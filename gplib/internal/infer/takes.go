package infer

import (
	"errors"

	"github.com/gpnb/gpnb/gplib/internal/likelihood"
)

func needsGaussian(l *likelihood.Kind) error {
	if !l.Conjugate {
		return errors.New("needs Gaussian noise")
	}
	return nil
}

func needsOtherThanGaussian(l *likelihood.Kind) error {
	if l.Conjugate {
		return errors.New(`is for classes (gp.Classify), counts (gp.Likelihood("poisson")) and outliers`)
	}
	return nil
}

func needsLogConcave(l *likelihood.Kind) error {
	switch {
	case l.Conjugate || l.SuitsAnySites():
	case !l.LogConcave:
		return errors.New("cannot follow a likelihood that is not log-concave")
	default:
		return errors.New("cannot fit a likelihood's scale")
	}
	return nil
}

func needsOneLogConcave(l *likelihood.Kind) error {
	if l.PerClass {
		return errors.New("has only one latent function")
	}
	return needsLogConcave(l)
}
