package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gp "github.com/gpnb/gpnb/gplib"
	"github.com/gpnb/gpnb/internal/progress"
)

func TestSearch(t *testing.T) {
	dir := t.TempDir()
	data, saved := filepath.Join(dir, "airline.csv"), filepath.Join(dir, "best.gpnb")
	airline, _ := gp.Data("airline")
	if err := airline.Head(48).Save(data); err != nil {
		t.Fatal(err)
	}
	call := func(ctx context.Context, wantCode int, args ...string) (stdout []byte, stderr string) {
		t.Helper()
		var out, messages bytes.Buffer
		if code := dispatch(ctx, args, &out, &messages); code != wantCode {
			t.Fatalf("%q: exit code %d: %s", args, code, &messages)
		}
		return out.Bytes(), messages.String()
	}

	var found searchJSON
	var pasted modelJSON
	out, _ := call(t.Context(), exitOK, "search", data, "--bases", "se,periodic", "--budget", "12", "--json")
	if err := json.Unmarshal(out, &found); err != nil {
		t.Fatal(err)
	}
	best := found.Models[0]
	out, _ = call(t.Context(), exitOK, "fit", data, "-c", best.Cov, "--json")
	if err := json.Unmarshal(out, &pasted); err != nil || pasted.LogEvidence != best.LogEvidence {
		t.Errorf("pasted, %s has an evidence of %v, not %v (%v)", best.Cov, pasted.LogEvidence, best.LogEvidence, err)
	}
	if !strings.Contains(best.Description, "a cycle of") || best.BacktestRMSE == nil || found.N != 48 {
		t.Errorf("it found %+v", found)
	}

	complete := []byte(`{"format": "gpnb model", "model": "a better one"}`)
	if err := os.WriteFile(saved, complete, 0o644); err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	out, messages := call(progress.With(ctx, func(u progress.Update) {
		if strings.HasSuffix(u.Detail, "candidates") {
			interrupt()
		}
	}), exitFailure, "search", data, "--save", saved)
	if now, err := os.ReadFile(saved); err != nil || !bytes.Equal(now, complete) {
		t.Errorf("the interrupted search changed the saved model (%v)", err)
	}
	partial := strings.TrimSuffix(saved, ".gpnb") + ".partial.gpnb"
	if _, err := gp.Load(partial); err != nil || !strings.Contains(messages, partial) || !strings.Contains(string(out), "BIC") || !strings.Contains(messages, "interrupted") || !strings.Contains(messages, "1 candidate: BIC") {
		t.Errorf("interrupted, it printed %s\nand said %s (%v)", out, messages, err)
	}

	for flags, want := range map[string]string{"--bases sine": "no base term", "--budget 0": "at least 1", "--time-limit 30": "missing unit", "--partition short": "--on slurm"} {
		if _, messages := call(t.Context(), exitUsage, append([]string{"search", data}, strings.Fields(flags)...)...); !strings.Contains(messages, want) {
			t.Errorf("%s: it said %q", flags, messages)
		}
	}
}
