package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const smallCSV = "a,b,y\n1,5,2\n2,3,1\n3,8,4\n4,1,3\n"

func TestFlagsThatWouldLoseAFileOrCancelEachOtherAreRefused(t *testing.T) {
	files := map[string]string{"d.csv": smallCSV, "other.csv": smallCSV, "s.html": "1", "folder.png/file": ""}
	dir := withFiles(t, files)
	for line, want := range map[string]string{
		"fit missing.csv --save other.csv":                                           "other.csv is not a saved model",
		"search missing.csv --save other.csv":                                        "other.csv is not a saved model",
		"embed missing.csv --save other.csv":                                         "other.csv is not a saved model",
		"fit missing.csv --plot folder.png":                                          "it is a directory",
		"embed missing.csv --csv x.json":                                             "must end in .csv",
		"embed d.csv --start other.csv --csv other.csv":                              "is the input",
		"fit d.csv --by a --at other.csv --table " + filepath.Join(dir, "other.csv"): "is the input",
		"fit d.csv --plot a.png --save " + filepath.Join(dir, "a.png"):               "two outputs",
		"run s.html -o s.html":                                                       "is the input",
		"fit - --at -":                                                               "only one table",
		"fit d.csv --plot a.png --plot a.pdf":                                        `--plot is given as "a.png" and as "a.pdf"`,
		"fit d.csv -c se --cov rq":                                                   "--cov is given as",
		"predict m.gpnb --at 1 --at 2":                                               "--at is given as",
		"fit d.csv -y b --errors b":                                                  "both y and its errors",
		"fit d.csv --by a --on local --mem 1G":                                       "--mem needs --on slurm",
	} {
		if got := gpnb(t, dir, strings.Fields(line)...); got.exit == exitOK || !strings.Contains(got.stderr, want) {
			t.Errorf("gpnb %s: got %+v, want %q", line, got, want)
		}
	}
	for name, content := range files {
		if readFile(t, dir, name) != content {
			t.Errorf("%s has changed", name)
		}
	}
	if got := gpnb(t, dir, strings.Fields("fit d.csv -x a -x b --json --json")...); got.exit != exitOK {
		t.Errorf("flags that add up or agree gave %+v", got)
	}
}

func TestAnOutputCannotBeTheFileOnStandardInput(t *testing.T) {
	dir := withFiles(t, map[string]string{"d.csv": smallCSV})
	data, err := os.Open(filepath.Join(dir, "d.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer data.Close()
	cmd := gpnbCommand(t, dir, "embed", "-", "--csv", "d.csv")
	cmd.Stdin = data
	if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), "is the input") || readFile(t, dir, "d.csv") != smallCSV {
		t.Errorf("got %s", out)
	}
}
