// Api records the exported API of every public package under api/, as Go
// declarations. Its test fails if the code has since broken that record.
//
//	go run ./scripts/api
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
)

const recordDir = "api"

func main() {
	log.SetFlags(0)
	if err := record(); err != nil {
		log.Fatal(err)
	}
}

func record() error {
	m, err := load()
	if err != nil {
		return err
	}
	records := map[string][]byte{}
	for _, p := range m.public {
		records[m.recordOf(p)], err = declarations(p)
		if err != nil {
			return fmt.Errorf("%s: %w", p.Path(), err)
		}
	}
	old, err := filepath.Glob(filepath.Join(recordDir, "*.txt"))
	if err != nil {
		return err
	}
	for _, path := range old {
		source, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		for _, change := range m.breaks(source) {
			fmt.Printf("%s: incompatible: %s\n", path, change)
		}
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	for path, source := range records {
		if err := os.WriteFile(path, source, 0o666); err != nil {
			return err
		}
	}
	return nil
}
