package gplib

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/gpnb/gpnb/internal/atomicfile"
	"github.com/gpnb/gpnb/internal/modelfile"
)

const (
	formatName    = modelfile.Format
	formatVersion = 1
	maxFileBytes  = 4 << 30
)

// An archive is the outside of a saved file, which no version will change.
type archive struct {
	Format  string          `json:"format"`
	Version int             `json:"version"`
	SHA256  string          `json:"sha256"` // of Model without its white space
	Model   json.RawMessage `json:"model"`
}

func checksum(model []byte) (string, error) {
	var compact bytes.Buffer
	err := json.Compact(&compact, model)
	return fmt.Sprintf("%x", sha256.Sum256(compact.Bytes())), err
}

// seal wraps a model's JSON as a file.
func seal(model []byte) ([]byte, error) {
	sum, err := checksum(model)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "{\"format\": %q, \"version\": %d, \"sha256\": %q,\n\"model\": %s}\n", formatName, formatVersion, sum, model), nil
}

// unseal checks a file and returns its model's JSON.
func unseal(file []byte) ([]byte, error) {
	var a archive
	err := json.Unmarshal(bytes.TrimPrefix(file, []byte("\ufeff")), &a)
	switch {
	case a.Format != formatName && !bytes.Contains(file[:min(len(file), 100)], []byte(formatName)):
		return nil, errors.New("not a saved gpnb model; make one with Save or gpnb fit --save")
	case err != nil:
		return nil, damaged("it is cut short or is no longer JSON")
	case a.Version > formatVersion:
		return nil, fmt.Errorf("the model is in format version %d, and this gpnb reads up to %d; use a newer gpnb", a.Version, formatVersion)
	}
	if sum, err := checksum(a.Model); err != nil || sum != a.SHA256 || a.Version < 1 {
		return nil, damaged("its checksum does not match")
	}
	return a.Model, nil
}

func damaged(why string) error {
	return fmt.Errorf("the file is damaged: %s; restore it from a copy, or fit and save the model again", why)
}

func readArchive(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is %s; the limit for a saved model is %s", path, byteCount(float64(info.Size())), byteCount(maxFileBytes))
	}
	// Look at the start first, so that a large file of another kind is refused at once.
	file := make([]byte, 64)
	n, _ := io.ReadFull(f, file)
	if file = file[:n]; bytes.HasPrefix(bytes.TrimLeft(file, "\ufeff \t\r\n"), []byte("{")) {
		rest, err := io.ReadAll(io.LimitReader(f, maxFileBytes))
		if err != nil {
			return nil, err
		}
		file = append(file, rest...)
	}
	model, err := unseal(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return model, nil
}

// writeArchive replaces the file at path all at once, so that a crash leaves the old one or the new.
func writeArchive(path string, model []byte) error {
	if err := modelfile.CheckTarget(path); err != nil {
		return err
	}
	file, err := seal(model)
	if err != nil {
		return err
	}
	return atomicfile.Write(path, file, 0o644)
}
