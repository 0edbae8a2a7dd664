package lookup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestOpenHelpsToFindAFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", fstest.MapFS{"data/bikes.csv": {}, "model.gpnb": {}}); err != nil {
		t.Fatal(err)
	}
	bikes := fmt.Sprintf("did you mean %q?", filepath.FromSlash("data/bikes.csv"))
	for path, want := range map[string]string{
		"modl.gpnb":      `did you mean "model.gpnb"?`,
		"model":          `did you mean "model.gpnb"?`,
		"data/Bike.csv":  bikes,
		"dta/bikes.csv":  bikes,
		"dta/weather.db": "the current folder is",
		"~/bikes.csv":    "only a shell knows ~",
	} {
		if _, err := Open(path); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", path, err, want)
		}
	}
}
