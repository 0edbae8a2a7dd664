package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
)

// loss runs one search. With -keep, a peer's result is written to that folder and read back
// by later runs, since the peers take hours.
func (p problem) loss(method string, seed int) float64 {
	if *keep == "" || method == "gpnb" {
		return p.run(method, seed)
	}
	path := filepath.Join(*keep, fmt.Sprintf("%s, %s, seed %d", p.name, method, seed))
	text, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) {
		check(err)
		return must(strconv.ParseFloat(string(text), 64))
	}
	loss := p.run(method, seed)
	check(os.MkdirAll(*keep, 0o755))
	check(os.WriteFile(path, fmt.Append(nil, loss), 0o644))
	return loss
}
