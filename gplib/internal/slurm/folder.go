package slurm

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/task"
	"github.com/gpnb/gpnb/internal/atomicfile"
)

// The shared folder holds, with no name taken from the data:
//
//	USER/gpnb-DIGEST                   the program
//	USER/KIND-DIGEST/batch.json        what the tasks share
//	USER/KIND-DIGEST/round-*/N.json    the tasks of job N, and N.log
//	USER/KIND-DIGEST/results/*.gob     some outcomes, after their checksum
const (
	defaultFolder = "gpnb-jobs"
	batchFile     = "batch.json"
	resultsDir    = "results"
	resultsSuffix = ".gob"
	logPattern    = "%a.log"
)

// A folder is that of one batch.
type folder struct {
	dir     string
	program program
	jobName string
	seen    map[string]bool // files of results
}

// A share is the file of one job.
type share struct {
	Indices []int
	Tasks   []json.RawMessage
	Eager   bool // write each outcome at once, so that the first one missing shows what ended the job
}

func openFolder(root string, p program, b task.Batch) (*folder, error) {
	root, err := filepath.Abs(cmp.Or(root, defaultFolder))
	if err != nil {
		return nil, err
	}
	if strings.ContainsAny(root, `%\`) {
		return nil, fmt.Errorf(`%s has a %% or a \, which Slurm reads as a pattern; name another with gp.JobFolder or --job-folder`, root)
	}
	// Others may write to the root, and must not choose the program. Only its owner can change a folder's mode.
	private := filepath.Join(root, strconv.Itoa(os.Getuid()))
	f := &folder{dir: filepath.Join(private, b.Kind+"-"+digest(p, b)), program: p, seen: map[string]bool{}}
	if err := cmp.Or(os.MkdirAll(root, 0o777), os.MkdirAll(private, 0o700), os.Chmod(private, 0o700)); err != nil {
		return nil, fmt.Errorf("%w; name another with gp.JobFolder or --job-folder", err)
	}
	if err := os.MkdirAll(filepath.Join(f.dir, resultsDir), 0o700); err != nil {
		return nil, err
	}
	place, err := filepath.EvalSymlinks(f.dir)
	sum := sha256.Sum256([]byte(place))
	f.jobName = fmt.Sprintf("gpnb-%s-%x", b.Kind, sum[:6])
	return f, err
}

// digest changes with whatever can change a result.
func digest(p program, b task.Batch) string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%s\n%s\n%s\n", p.digest, b.Kind, b.Shared)
	for _, t := range b.Tasks {
		fmt.Fprintf(hash, "%s\n", t)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:12])
}

func (f *folder) programName() string { return "gpnb-" + f.program.digest }

// script runs in a round's folder. It holds nothing that the user wrote.
func (f *folder) script() string { return "#!/bin/sh\nexec ../../" + f.programName() + " work .\n" }

// prepare writes what all rounds need.
func (f *folder) prepare(b task.Batch) error {
	private := filepath.Dir(f.dir)
	return cmp.Or(
		atomicfile.Write(filepath.Join(private, ".gitignore"), []byte("*\n"), 0o600),
		f.program.install(filepath.Join(private, f.programName())),
		writeJSON(filepath.Join(f.dir, batchFile), task.Batch{Kind: b.Kind, Shared: b.Shared, Bytes: b.Bytes}),
	)
}

func (f *folder) writeRound(ctx context.Context, b task.Batch, shares [][]int, eager bool) (dir string, err error) {
	dir, err = os.MkdirTemp(f.dir, "round-")
	for k := 0; k < len(shares) && err == nil; k++ {
		s := share{Indices: shares[k], Eager: eager}
		for _, i := range s.Indices {
			s.Tasks = append(s.Tasks, b.Tasks[i])
		}
		err = cmp.Or(writeJSON(sharePath(dir, k), s), ctx.Err())
	}
	return dir, err
}

func sharePath(round string, k int) string { return filepath.Join(round, strconv.Itoa(k)+".json") }

func writeJSON(path string, v any) error {
	text, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, text, 0o600)
}

// writeResults adds a file. None is ever changed, so jobs need no lock.
func writeResults(dir string, outcomes []task.Outcome) error {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(outcomes); err != nil {
		return err
	}
	sum := sha256.Sum256(body.Bytes())
	return atomicfile.Write(filepath.Join(dir, resultsDir, rand.Text()+resultsSuffix), append(sum[:], body.Bytes()...), 0o600)
}

// readResults visits the outcomes in the files that it has not read before. A file
// that is not whole counts as absent, until it is.
func (f *folder) readResults(visit func(task.Outcome) error) error {
	entries, err := os.ReadDir(filepath.Join(f.dir, resultsDir))
	if errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("%s was removed while in use; repeat the command", f.dir)
	}
	for _, e := range entries { // after any other error, the next look may do better
		if f.seen[e.Name()] || !strings.HasSuffix(e.Name(), resultsSuffix) {
			continue
		}
		content, _ := os.ReadFile(filepath.Join(f.dir, resultsDir, e.Name()))
		if len(content) < sha256.Size || sha256.Sum256(content[sha256.Size:]) != [sha256.Size]byte(content) {
			continue
		}
		var outcomes []task.Outcome
		if gob.NewDecoder(bytes.NewReader(content[sha256.Size:])).Decode(&outcomes) != nil {
			continue
		}
		f.seen[e.Name()] = true
		for _, o := range outcomes {
			if err := visit(o); err != nil {
				return err
			}
		}
	}
	return nil
}

// lastWords tells from its log how a job ended.
func lastWords(round string, k int) string {
	path := filepath.Join(round, strings.Replace(logPattern, "%a", strconv.Itoa(k), 1))
	content, err := os.ReadFile(path)
	log := strings.TrimSpace(string(content))
	switch first, _, _ := strings.Cut(log, "\n"); {
	case err != nil:
		return fmt.Sprintf("left no log: it was cancelled before it began, or its node cannot see %s; name a shared folder with gp.JobFolder or --job-folder", round)
	case strings.Contains(log, "DUE TO TIME LIMIT"):
		return "ran out of time; raise --time"
	case strings.Contains(log, "oom-kill") || strings.Contains(log, "oom_kill") || strings.Contains(log, "xceeded job memory limit"):
		return "ran out of memory; raise --mem"
	case log == "":
		return "was killed without a word, as when memory runs out; try a larger --mem"
	default:
		return fmt.Sprintf("ended with %.200q; see %s", first, path)
	}
}
