package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
	"time"
)

// tests/release builds, unpacks and runs the Linux archive.

func TestTheZipHoldsItsFilesUnderOneFolder(t *testing.T) {
	date := time.Date(2026, 1, 2, 3, 4, 6, 0, time.UTC)
	archive, err := zipped("gpnb_v1", []file{{"docs/a.md", []byte("a"), 0o644}, {"gpnb.exe", []byte("MZ"), 0o755}}, date)
	if err != nil {
		t.Fatal(err)
	}
	r, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	content, err := fs.ReadFile(r, "gpnb_v1/gpnb.exe")
	if last := r.File[1]; err != nil || string(content) != "MZ" || last.Mode() != 0o755 || !last.Modified.Equal(date) {
		t.Errorf("got %q, %v, %+v", content, err, last.FileHeader)
	}
}

func TestLicencesAreThoseOfTheLinkedPackages(t *testing.T) {
	want := []string{"LICENSE", "LICENSE-SIL", "THIRD_PARTY_LICENSES/Sun", "a/NOTICE.txt", "a/b/COPYING", "licenses/ftl.txt"}
	tree := fstest.MapFS{"README": {}, "license.go": {}, "unused/LICENSE": {}}
	for _, name := range want {
		tree[name] = &fstest.MapFile{}
	}
	found, err := licences(tree, []string{"a/b"})
	if got := slices.Sorted(maps.Keys(found)); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestChecksumsCoverOneVersion(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"gpnb_v1_a.zip", "gpnb_v1.1_a.zip", "gpnb_v1_b.tar.gz"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("abc"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if err := writeChecksums(dir, "gpnb_v1_"); err != nil {
		t.Fatal(err)
	}
	const abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad" // FIPS 180-2, B.1
	if got, _ := os.ReadFile(filepath.Join(dir, "SHA256SUMS")); string(got) != abc+"  gpnb_v1_a.zip\n"+abc+"  gpnb_v1_b.tar.gz\n" {
		t.Errorf("got %s", got)
	}
}
