package prelude

import (
	_ "embed"
	"encoding/json"
	"path/filepath"
	"strings"
	"sync"
)

// In a checkout this is empty. gpnb build writes it in its copy of the source.
//
//go:embed added.json
var added []byte

// LocalPrefix and its name are the import path of an added folder that is in no module.
const LocalPrefix = "local/"

// Additions say how gpnb build made a program.
type Additions struct {
	Base string     `json:",omitempty"` // the version of the gpnb that it started from
	With []Addition `json:",omitempty"`

	// Digests has a checksum for each package that came from a folder, by its import path.
	Digests map[string]string `json:",omitempty"`
}

// An Addition is one module, package or folder that the user asked for.
type Addition struct {
	Path    string // by which cells import it
	Version string `json:",omitempty"` // if it was fetched
	Dir     string `json:",omitempty"` // absolute, if it is a folder
}

// String returns the import path, and where its code came from.
func (a Addition) String() string {
	switch {
	case a.Dir != "":
		return a.Path + " from " + a.Dir
	case a.Version != "":
		return a.Path + " " + a.Version
	}
	return a.Path
}

// Added returns what gpnb build added to this program.
func Added() Additions { return additions() }

var additions = sync.OnceValue(func() (a Additions) {
	if err := json.Unmarshal(added, &a); err != nil {
		panic(err)
	}
	return a
})

// UserFile returns the path in an added folder of a file that a stack trace names as MODULE@VERSION/FILE.
func (l *Library) UserFile(name string) (string, bool) {
	module, rest, _ := strings.Cut(name, "@")
	_, file, _ := strings.Cut(rest, "/")
	for _, a := range Added().With {
		if inside, ok := strings.CutPrefix(module+"/"+file, a.Path+"/"); ok && a.Dir != "" {
			return filepath.Join(a.Dir, inside), true
		}
	}
	return "", false
}
