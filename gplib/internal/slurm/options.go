package slurm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/internal/phrase"
)

// reserved are the options of sbatch that would hide the jobs or their logs.
var reserved = []string{
	"--array", "--job-name", "--chdir", "--output", "--error", "--clusters",
	"--wrap", "--wait", "--test-only", "--requeue", "--help", "--usage", "--version",
}

// single are the options that also have flags of gpnb's, and so are easily given twice.
var single = []string{"--partition", "--time", "--mem"}

var longForms = map[byte]string{
	'a': "--array", 'J': "--job-name", 'D': "--chdir", 'o': "--output", 'e': "--error", 'M': "--clusters",
	'W': "--wait", 'h': "--help", 'V': "--version", 'p': "--partition", 't': "--time",
}

// switches are the short options with no value, which another may follow, as in -vW.
const switches = "HOQsv"

// CheckOptions refuses what cannot be passed on to sbatch.
func CheckOptions(options []string) error {
	given := map[string]string{}
	for _, o := range options {
		name := longName(o)
		switch earlier, repeated := given[name]; {
		case !strings.HasPrefix(o, "-") || strings.Trim(o, "-") == "" || name == "--" || strings.ContainsAny(name, " \t\n"):
			return fmt.Errorf("%s is not an option of sbatch; write each with its value, as in --account=lab", phrase.Quote(o))
		case name == "--clusters":
			return fmt.Errorf("%s would not reach squeue and scancel; set the environment variable SLURM_CLUSTERS instead", name)
		case slices.Contains(reserved, name):
			return fmt.Errorf("gpnb names, places and retries the jobs itself; leave out sbatch's %s", name)
		case repeated && earlier != o && slices.Contains(single, name):
			return fmt.Errorf("sbatch would ignore %s for %s; leave one out", phrase.Quote(earlier), phrase.Quote(o))
		}
		given[name] = o
	}
	return nil
}

// longName returns the full name of a reserved or single option, however getopt_long(3)
// allows it to be written. Of any other it returns the name as written.
func longName(option string) string {
	if !strings.HasPrefix(option, "--") {
		letters := strings.TrimLeft(strings.TrimPrefix(option, "-"), switches)
		if letters != "" && longForms[letters[0]] != "" {
			return longForms[letters[0]]
		}
		return option[:min(2, len(option))]
	}
	name, _, _ := strings.Cut(option, "=")
	for _, full := range slices.Concat(single, reserved) {
		if name != "--" && strings.HasPrefix(full, name) {
			return full
		}
	}
	return name
}
