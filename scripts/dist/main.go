// Dist builds the release archives and their checksums.
//
//	go run ./scripts/dist [-o DIR] [GOOS/GOARCH ...]
//
// With no platform it builds all six. One commit and one version of Go give
// the same bytes on any machine.
package main

import (
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gpnb/gpnb/internal/atomicfile"
)

const program = "./cmd/gpnb"

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	log.SetFlags(0)
	log.SetPrefix("dist: ")
	dir := flag.String("o", "dist", "write into `DIR`")
	flag.Parse()
	chosen := flag.Args()
	if len(chosen) == 0 {
		chosen = platforms
	}
	for _, platform := range chosen {
		if !slices.Contains(platforms, platform) {
			log.Fatalf("no platform %q; there are %s", platform, strings.Join(platforms, ", "))
		}
	}
	if err := os.MkdirAll(*dir, 0o777); err != nil {
		log.Fatal(err)
	}
	for _, platform := range chosen {
		goos, goarch, _ := strings.Cut(platform, "/")
		if err := release(*dir, target{goos, goarch}); err != nil {
			log.Fatalf("%s: %v", platform, err)
		}
	}
}

type target struct{ goos, goarch string }

// goCommand runs go with every setting that shapes a binary pinned.
func (t target) goCommand(args ...string) ([]byte, error) {
	cmd := exec.Command("go", args...)
	cmd.Env = append(os.Environ(), "GOOS="+t.goos, "GOARCH="+t.goarch,
		"CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOEXPERIMENT=", "GOFIPS140=off", "GOWORK=off")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return out, nil
}

func (t target) build() ([]byte, error) {
	scratch, err := os.MkdirTemp("", "gpnb-dist")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "gpnb")
	if _, err := t.goCommand("build", "-trimpath", "-gcflags=all=-dwarf=false", "-ldflags=-s -w", "-o", path, program); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func release(dir string, t target) error {
	binary, err := t.build()
	if err != nil {
		return err
	}
	version, date, err := stamp(binary)
	if err != nil {
		return err
	}
	notices, err := t.notices()
	if err != nil {
		return err
	}
	files, err := documents()
	if err != nil {
		return err
	}
	name, extension, pack := "gpnb", ".tar.gz", tarGzip
	if t.goos == "windows" {
		name, extension, pack = "gpnb.exe", ".zip", zipped
	}
	files = append(files, file{"THIRD-PARTY-LICENSES.txt", notices, 0o644}, file{name, binary, 0o755})
	series := "gpnb_" + version + "_"
	folder := series + t.goos + "_" + t.goarch
	archive, err := pack(folder, files, date)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, folder+extension)
	if err := atomicfile.Write(path, archive, 0o644); err != nil {
		return err
	}
	fmt.Printf("%s, %.1f MB\n", path, float64(len(archive))/1e6)
	return writeChecksums(dir, series)
}

// stamp returns the version that Go took from git, and the date of that commit.
func stamp(binary []byte) (version string, date time.Time, err error) {
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return "", date, err
	}
	date = time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // the first that zip can hold
	for _, s := range info.Settings {
		if s.Key == "vcs.time" {
			date, err = time.Parse(time.RFC3339, s.Value)
		}
	}
	return strings.Trim(info.Main.Version, "()"), date, err // "(devel)" without git
}

// documents returns the licence and the manual.
func documents() ([]file, error) {
	var files []file
	tree := os.DirFS(".")
	for _, root := range []string{"LICENSE", "README.md", "docs"} {
		err := fs.WalkDir(tree, root, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.Contains(name, "/.") {
				return err
			}
			content, err := fs.ReadFile(tree, name)
			files = append(files, file{name, content, 0o644})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// writeChecksums lists, as sha256sum does, the archives of one version, also
// those of earlier runs.
func writeChecksums(dir, series string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var sums []byte
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), series) || e.IsDir() {
			continue
		}
		content, err := os.ReadFile(filepath.Join(dir, e.Name()))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), e.Name())
	}
	return atomicfile.Write(filepath.Join(dir, "SHA256SUMS"), sums, 0o644)
}
