package main

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestTheCourseIsOfferedToNewcomersOnly(t *testing.T) {
	for _, test := range []struct {
		file, says string
		user       io.Reader
		want       bool
	}{
		{"data.csv", "[Y/n]", strings.NewReader("\n"), true},
		{"data.csv", "[Y/n]", strings.NewReader(" Yes\r\n"), true},
		{"data.csv", "[Y/n]", strings.NewReader("n\n"), false},
		{"data.csv", "[Y/n]", strings.NewReader(""), false},
		{"data.csv", "--course", nil, false},
		{"mine.ipynb", "--course", strings.NewReader("y\n"), false},
		{courseFolder + "/notes.txt", "", strings.NewReader("y\n"), false},
	} {
		var said strings.Builder
		got := offerCourse(t.Context(), withFiles(t, map[string]string{test.file: ""}), test.user, &said)
		if got != test.want || !strings.Contains(said.String(), test.says) || test.says == "" && said.Len() > 0 {
			t.Errorf("%+v: got %v after %q", test, got, &said)
		}
	}
}

func TestLabOpensTheTourAndKeepsTheUsersCopy(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for JupyterLab is a shell script")
	}
	dir := withFiles(t, map[string]string{"work/gpnb-course/00-tour.ipynb": "mine"})
	if err := os.WriteFile(filepath.Join(dir, "jupyter-lab"), []byte("#!/bin/sh\necho \"$@\""), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	got := gpnb(t, dir, "lab", "work", "--course", "--", "--port=9000")
	if !strings.HasSuffix(got.stdout, " work --LabApp.default_url=/lab/tree/gpnb-course/00-tour.ipynb --port=9000\n") || !strings.Contains(got.stderr, "Left the tutorials") {
		t.Errorf("got %+v", got)
	}
	if readFile(t, dir, "work", courseFolder, tour) != "mine" || readFile(t, dir, "work", courseFolder, "01-regression.ipynb") == "" {
		t.Error("the course was not filled in around the user's notebook")
	}
}

func TestLabRegistersTheKernelUnderAName(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for JupyterLab is a shell script")
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "jupyter-lab"), []byte("#!/bin/sh\necho \"$@\""), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	got := gpnb(t, dir, "lab", "--name", "Mine")
	kernels, _ := os.ReadDir(filepath.Join(dir, "jupyter", "kernels"))
	if !strings.Contains(got.stdout, "default_kernel_name=mine") || len(kernels) != 1 || kernels[0].Name() != "mine" {
		t.Errorf("got %+v and the kernels %v", got, kernels)
	}
}
