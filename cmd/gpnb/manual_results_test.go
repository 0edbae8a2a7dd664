package main

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/internal/manualtest"
	"github.com/gpnb/gpnb/internal/notebook"
	"github.com/gpnb/gpnb/internal/shrink"
)

// A cellResult is what one of the manual's cells showed.
type cellResult struct {
	code, text string
	pictures   [][]byte // PNG files
}

func resultOf(t *testing.T, c *notebook.Cell) cellResult {
	t.Helper()
	r := cellResult{code: string(c.Source)}
	for _, o := range c.Outputs {
		r.text += string(o.Text)
		if encoded, ok := o.Data["image/png"]; ok {
			var picture []byte
			if err := json.Unmarshal(encoded, &picture); err != nil {
				t.Fatal(err)
			}
			r.pictures = append(r.pictures, picture)
		} else if encoded, ok := o.Data["text/plain"]; ok {
			var lines []string
			if err := json.Unmarshal(encoded, &lines); err != nil {
				t.Fatal(err)
			}
			r.text += strings.TrimRight(strings.Join(lines, ""), "\n") + "\n"
		}
	}
	return r
}

var (
	cellBlock    = regexp.MustCompile("(?m)^ *```go$")
	outputBlock  = regexp.MustCompile("(?ms)^```output\n(.*?)^```$")
	shownPicture = regexp.MustCompile(`!\[[^\]]*\]\(([^)]*pictures/[^)]*)\)`)
	number       = regexp.MustCompile(`-?[\d.]+(e[-+]\d+)?`)
)

// checkResults holds the output block and the pictures that follow each cell, up to the next, to what it showed.
func (p page) checkResults(t *testing.T, results []cellResult) {
	t.Helper()
	parts := cellBlock.Split(p.text, -1)
	if len(parts) != len(results)+1 || shownPicture.MatchString(parts[0]) {
		t.Fatal("each picture must follow the cell that draws it, and each go block must be one cell")
	}
	renewed := p.text
	for k, r := range results {
		links := shownPicture.FindAllStringSubmatch(parts[k+1], -1)
		if len(links) > len(r.pictures) {
			t.Fatalf("%d pictures follow a cell that draws %d:\n%s", len(links), len(r.pictures), r.code)
		}
		for i, link := range links {
			checkPicture(t, filepath.Join(filepath.Dir(p.path), link[1]), r.pictures[i])
		}
		block := outputBlock.FindStringSubmatch(parts[k+1])
		switch {
		case block == nil:
		case *manualtest.Renew:
			part := strings.Replace(parts[k+1], block[0], "```output\n"+r.text+"```", 1)
			renewed = strings.Replace(renewed, parts[k+1], part, 1)
		case !slices.Equal(wording(block[1]), wording(r.text)):
			t.Errorf("an output is out of date; run make manual, which writes\n%s", r.text)
		}
	}
	if renewed != p.text {
		manualtest.Write(t, p.path, []byte(renewed))
	}
}

// wording leaves out the numbers, whose last digits depend on the processor.
func wording(text string) []string {
	return strings.Fields(number.ReplaceAllString(text, ""))
}

// checkPicture compares sizes alone, as a search or a sample may go otherwise on another processor.
func checkPicture(t *testing.T, path string, fresh []byte) {
	t.Helper()
	drawn, err := png.Decode(bytes.NewReader(fresh))
	if err != nil {
		t.Fatal(err)
	}
	if *manualtest.Renew {
		small, err := shrink.PNG(fresh)
		if err != nil {
			t.Fatal(err)
		}
		manualtest.Write(t, path, small)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatalf("%v; run make manual", err)
	}
	stored, err := png.DecodeConfig(bytes.NewReader(content))
	if err != nil || image.Pt(stored.Width, stored.Height) != drawn.Bounds().Size() {
		t.Errorf("%s is not the picture that its sample draws; run make manual", path)
	}
}

func TestTheManualShowsEachPictureOnce(t *testing.T) {
	shown := map[string]int{}
	for _, p := range readManual(t) {
		for _, link := range shownPicture.FindAllStringSubmatch(p.text, -1) {
			shown[filepath.Base(link[1])]++
		}
	}
	files, err := os.ReadDir(manualRoot + "pictures")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if shown[f.Name()] != 1 {
			t.Errorf("docs/pictures/%s is shown %d times; each is drawn by one sample", f.Name(), shown[f.Name()])
		}
	}
}
