package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestExportSaysWhereToRunAProgramThatReadsFiles(t *testing.T) {
	const notebook = `{"nbformat": 4, "cells": [{"cell_type": "code", "source": "import \"os\"\n!ls\nstring(os.ReadFile(\"a.txt\"))"}]}`
	dir := withFiles(t, map[string]string{"my work/read.ipynb": notebook, "my work/a.txt": "found"})
	export := gpnbCommand(t, dir, "export", "my work/read.ipynb", "-o", "out")
	export.Env = append(export.Env, "PATH=") // it needs no toolchain
	said, err := export.CombinedOutput()
	_, commands, _ := strings.Cut(string(said), "where the notebook ran:\n")
	if err != nil || !strings.Contains(string(said), "cell 1 has a shell command") || !strings.Contains(string(said), "It opens a.txt") {
		t.Fatalf("%v: %s", err, said)
	}
	shell := exec.CommandContext(t.Context(), "sh", "-ec", commands)
	shell.Dir = dir
	if got, err := shell.CombinedOutput(); err != nil || string(got) != "found\n" {
		t.Errorf("%s gives %v: %s", commands, err, got)
	}
}

func TestExportRefusesBeforeItWrites(t *testing.T) {
	dir := withFiles(t, map[string]string{"bad.go": "x := 1\n// %%\ny", "good.go": "1"})
	for args, want := range map[string]string{
		"bad.go -o out":      "bad.go: cell 2, from line 3, does not compile:\nIn[2]:1:1: undefined: y",
		"good.go":            "missing -o DIR",
		"good.go -o good.go": "good.go is a file",
		"good.go -o .":       "has files of yours (bad.go, good.go)",
	} {
		got := gpnb(t, dir, append([]string{"export"}, strings.Fields(args)...)...)
		if entries, _ := filepath.Glob(filepath.Join(dir, "*")); got.exit == exitOK || !strings.Contains(got.stderr, want) || len(entries) != 2 {
			t.Errorf("%s: got %+v and the files %q", args, got, entries)
		}
	}
}

func TestRunTakesParameters(t *testing.T) {
	dir := withFiles(t, map[string]string{"a.go": "// %% tags=[\"parameters\"]\nx, label := 0.5, \"\"\n// %%\nfmt.Printf(\"%T %[1]v %s\", x, label)"})
	if got := gpnb(t, dir, "run", "-p", "x", "-2", "a.go", "-p", "label=a=b"); strings.TrimSpace(got.stdout) != "float64 -2 a=b" {
		t.Errorf("got %+v", got)
	}
	if got := gpnb(t, dir, "run", "a.go", "-p", "y", "1"); got.exit != exitFailure || got.stdout != "" || !strings.Contains(got.stderr, "there are x (float64), label (string)") {
		t.Errorf("got %+v", got)
	}

	// The result of one run can be the input of the next.
	gpnb(t, dir, "run", "a.go", "-p", "x", "1", "-p", "label", "first", "-o", "one.ipynb")
	gpnb(t, dir, "run", "one.ipynb", "--parameter", "x", "2", "-o", "two.ipynb")
	if two := readFile(t, dir, "two.ipynb"); strings.Count(two, "injected-parameters") != 1 || !strings.Contains(two, `"float64 2 "`) {
		t.Errorf("got\n%s", two)
	}
}
