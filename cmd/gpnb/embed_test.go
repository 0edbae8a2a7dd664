package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/gplib/datasets"
)

func TestEmbed(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	flow, _ := datasets.SimulateFlow(30, 1)
	if err := flow.Save(in("flow.csv")); err != nil {
		t.Fatal(err)
	}
	embed := func(wantCode int, flags ...string) (out embedJSON, stderr string) {
		t.Helper()
		var stdout, messages bytes.Buffer
		if code := dispatch(t.Context(), append([]string{"embed", in("flow.csv"), "--json"}, flags...), &stdout, &messages); code != wantCode {
			t.Fatalf("%q: exit code %d: %s", flags, code, &messages)
		}
		if err := json.Unmarshal(stdout.Bytes(), &out); wantCode == exitOK && err != nil {
			t.Fatal(err)
		}
		return out, messages.String()
	}

	first, _ := embed(exitOK, "--label", "Pattern", "--no-scale", "--iterations", "20", "--csv", in("x.csv"), "--save", in("e.gpnb"), "--plot", in("e.svg"), "--pca")
	saved, err := gp.LoadEmbedding(in("e.gpnb"))
	if err != nil || len(first.Latent) != 30 || !reflect.DeepEqual(saved.Latent(), first.Latent) {
		t.Errorf("it printed %v and saved %v (%v)", first, saved, err)
	}
	if _, err := os.Stat(in("e.svg")); err != nil {
		t.Error(err)
	}
	again, _ := embed(exitOK, "--no-scale", "--iterations", "0", "--start", in("x.csv"), "-c", first.Cov)
	if again.LogLikelihood != first.LogLikelihood {
		t.Errorf("what it printed has a log likelihood of %v, not %v", again.LogLikelihood, first.LogLikelihood)
	}
	if out, _ := embed(exitOK, "--method", "variational", "--dims", "3", "--iterations", "4"); len(out.LatentSD[0]) != 3 || !strings.Contains(out.Cov, "l=[") {
		t.Errorf("the variational method printed %v", out)
	}

	for _, c := range []struct {
		flags string
		code  int
		want  string
	}{
		{"--dims 0", exitUsage, "at least 1"},
		{"--method ep", exitUsage, "auto, exact, variational"},
		{"--pca", exitUsage, "needs --plot"},
		{"--dims 12", exitFailure, "at most 11"},
		{"--label kind", exitFailure, `"kind"`},
		{"--start tsne", exitFailure, "pca, isomap or a file"},
	} {
		if _, stderr := embed(c.code, strings.Fields(c.flags)...); !strings.Contains(stderr, c.want) {
			t.Errorf("%s: it said %q", c.flags, stderr)
		}
	}
}
