//go:build !race

// The race detector's own memory would not fit these limits.

package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAFitBeyondAMemoryLimitIsRefused(t *testing.T) {
	dir := folder(t, "d.csv", sensorsCSV(12000, "a")) // 1.2 GB
	self := gpnbCommand(t, dir)
	for _, limit := range []string{"ulimit -d 800000", "export MEM_LIMIT=800000000", "export SLURM_MEM_PER_NODE=800"} {
		script := limit + `; exec "$0" fit d.csv -x t -y y -c 'se(1,1)+noise(1)' --method exact`
		cmd := exec.CommandContext(t.Context(), "sh", "-c", script, self.Path)
		cmd.Dir, cmd.Env = self.Dir, append(self.Env, "GOMAXPROCS=2")
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != exitFailure || !strings.Contains(string(out), "are free") {
			t.Errorf("after %s, got %.300s", limit, out)
		}
	}
}
