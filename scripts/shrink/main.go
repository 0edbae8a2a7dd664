// Shrink makes the pictures in notebooks smaller, since the course is part of the program.
//
//	go run ./scripts/shrink NOTEBOOK...
package main

import (
	"bytes"
	"encoding/base64"
	"log"
	"os"
	"regexp"

	"github.com/gpnb/gpnb/internal/atomicfile"
	"github.com/gpnb/gpnb/internal/shrink"
)

var storedPicture = regexp.MustCompile(`"image/png": "([^"]*)"`)

func main() {
	log.SetFlags(0)
	for _, path := range os.Args[1:] {
		if err := shrinkNotebook(path); err != nil {
			log.Fatalf("%s: %v", path, err)
		}
	}
}

func shrinkNotebook(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for _, match := range storedPicture.FindAllSubmatch(text, -1) {
		file, err := base64.StdEncoding.AppendDecode(nil, match[1])
		if err != nil {
			return err
		}
		small, err := shrink.PNG(file)
		if err != nil {
			return err
		}
		text = bytes.Replace(text, match[1], base64.StdEncoding.AppendEncode(nil, small), 1)
	}
	return atomicfile.Write(path, text, 0o666)
}
