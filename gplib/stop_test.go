package gplib_test

import (
	"context"
	"errors"
	"math"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/internal/progress"
)

// stoppedAtFirstReport returns a context that is cancelled as soon as any progress is shown.
func stoppedAtFirstReport(t *testing.T) context.Context {
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	return progress.With(ctx, func(progress.Update) { cancel() })
}

func TestLoadingShowsProgressAndStops(t *testing.T) {
	_, model := gp.Load("testdata/format2-negbin.gpnb", gp.WithContext(stoppedAtFirstReport(t)))
	_, groups := gp.LoadGroups("testdata/format2-student-groups.gpnb", gp.WithContext(stoppedAtFirstReport(t)))
	_, mixture := gp.LoadMixture("testdata/format2-mixture.gpnb", gp.WithContext(stoppedAtFirstReport(t)))
	_, embedding := gp.LoadEmbedding("testdata/format2-embedding.gpnb", gp.WithContext(stoppedAtFirstReport(t)))
	for _, err := range []error{model, groups, mixture, embedding} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got the error %v", err)
		}
	}
}

func TestALargeFitWithFixedValuesShowsProgressAndStops(t *testing.T) {
	x := steps(5000, 0.1)
	_, err := gp.Fit(stoppedAtFirstReport(t), "se(l=1,sf=1)+noise(sn=0.1)", x, each(x, math.Sin), gp.Method("exact"))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v", err)
	}
}
