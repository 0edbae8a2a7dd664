package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/internal/atomicfile"
	"github.com/gpnb/gpnb/internal/modelfile"
	"github.com/gpnb/gpnb/internal/progress"
)

const (
	latestVersion = 2
	maxFileBytes  = 4 << 30
	byteOrderMark = "\ufeff"
)

// An envelope is the outside of a saved file, which no version will change.
type envelope struct {
	Format  string          `json:"format"`
	Version int             `json:"version"`
	SHA256  string          `json:"sha256"` // of Model without its white space
	Model   json.RawMessage `json:"model"`
}

// Content is what an envelope holds.
type Content struct {
	Version int
	JSON    []byte
}

func checksum(content []byte) (string, error) {
	var compact bytes.Buffer
	err := json.Compact(&compact, content)
	return fmt.Sprintf("%x", sha256.Sum256(compact.Bytes())), err
}

// Save writes a record. It replaces the file all at once, and only if that is a saved model.
func Save[R any](path string, record R) error {
	if err := modelfile.CheckTarget(path); err != nil {
		return err
	}
	content, err := json.Marshal(record)
	if err != nil {
		return err
	}
	sum, err := checksum(content)
	if err != nil {
		return err
	}
	const layout = "{\"format\": %q, \"version\": %d, \"sha256\": %q,\n\"model\": %s}\n"
	file := fmt.Appendf(nil, layout, modelfile.Format, latestVersion, sum, content)
	if int64(len(file)) > maxFileBytes {
		return fmt.Errorf("%s would take %s, and the limit for a file is %s; save fewer groups or rows at a time",
			path, phrase.Bytes(float64(len(file))), phrase.Bytes(maxFileBytes))
	}
	return atomicfile.Write(path, file, 0o644)
}

// Unseal checks a file and returns its content.
func Unseal(file []byte) (Content, error) {
	var e envelope
	err := json.Unmarshal(bytes.TrimPrefix(file, []byte(byteOrderMark)), &e)
	switch {
	case e.Format != modelfile.Format && !bytes.Contains(file[:min(len(file), 100)], []byte(modelfile.Format)):
		return Content{}, errors.New("not a saved gpnb model; make one with Save or gpnb fit --save")
	case err != nil:
		return Content{}, Damaged("it is cut short or is no longer JSON")
	case e.Version > latestVersion:
		return Content{}, fmt.Errorf("the model is in format version %d, and this gpnb reads up to %d; use a newer gpnb", e.Version, latestVersion)
	}
	sum, err := checksum(e.Model)
	if err != nil || sum != e.SHA256 || e.Version < 1 {
		return Content{}, Damaged("its checksum does not match")
	}
	return Content{Version: e.Version, JSON: e.Model}, nil
}

// Damaged reports a file that no gpnb wrote.
func Damaged(why string) error {
	return fmt.Errorf("the file is damaged: %s; restore it from a copy, or fit and save the model again", why)
}

// Load reads a file and opens its content. It names the file in any error.
func Load[T any](ctx context.Context, path string, open func(Content) (T, error)) (opened T, err error) {
	defer progress.Report(ctx, progress.Update{Task: "loading", Fraction: 1, Done: true})
	progress.Report(ctx, progress.Update{Task: "loading", Detail: "reading the file"})
	file, err := unlessStopped(ctx, func() ([]byte, error) { return readFile(path) })
	if err != nil {
		return opened, err
	}
	content, err := unlessStopped(ctx, func() (Content, error) { return Unseal(file) })
	if err == nil {
		progress.Report(ctx, progress.Update{Task: "loading", Fraction: 0.5, Detail: "restoring the model"})
		opened, err = open(content)
	}
	if err != nil {
		return opened, fmt.Errorf("%s: %w", path, err)
	}
	return opened, nil
}

// unlessStopped waits for a step that cannot be stopped, or leaves it to end alone if ctx is cancelled.
func unlessStopped[T any](ctx context.Context, step func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := step()
		done <- outcome{value, err}
	}()
	select {
	case o := <-done:
		return o.value, cmp.Or(ctx.Err(), o.err)
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

// readFile reads only the start of a file that is not JSON, so that a large one is refused at once.
func readFile(path string) ([]byte, error) {
	f, err := lookup.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s is %s; the limit for a saved model is %s", path, phrase.Bytes(float64(info.Size())), phrase.Bytes(maxFileBytes))
	}
	start := make([]byte, 64)
	n, _ := io.ReadFull(f, start)
	start = start[:n]
	if !bytes.HasPrefix(bytes.TrimLeft(start, byteOrderMark+" \t\r\n"), []byte("{")) {
		return start, nil
	}
	return io.ReadAll(io.MultiReader(bytes.NewReader(start), io.LimitReader(f, maxFileBytes)))
}

// A record is the content of one kind of file.
type record interface{ kind() modelfile.Kind }

// decode reads content of the wanted kind.
func decode[R record](ctx context.Context, c Content, want modelfile.Kind) (R, error) {
	return unlessStopped(ctx, func() (r R, err error) {
		decoder := json.NewDecoder(bytes.NewReader(c.JSON))
		if c.Version > 1 {
			decoder.DisallowUnknownFields()
		}
		err = decoder.Decode(&r)
		_, wrongType := errors.AsType[*json.UnmarshalTypeError](err)
		switch found := cmp.Or(r.kind(), modelfile.Model); {
		case found != want: // which goes first, as it explains the other faults
			return r, &modelfile.KindError{Found: found, Wanted: want}
		case wrongType:
			return r, Damaged("a field has the wrong type")
		case err != nil:
			return r, fmt.Errorf("the file has something that this gpnb does not know (%w); use a newer gpnb", err)
		}
		return r, nil
	})
}
