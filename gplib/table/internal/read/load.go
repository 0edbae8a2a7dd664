package read

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

var (
	gzipMagic    = []byte("\x1f\x8b")
	zipMagic     = []byte("PK\x03\x04")
	parquetMagic = []byte("PAR1")
)

var errOverLimit = errors.New("over the limit")

// load reads all of src. A file that is too large is refused by its size alone.
func (r *reader) load(src io.Reader) ([]byte, error) {
	var size int64
	if file, ok := src.(interface{ Stat() (fs.FileInfo, error) }); ok {
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return nil, r.errorf("this is a folder; name a file in it")
		} else if err == nil && info.Mode().IsRegular() {
			size = info.Size()
		}
	}
	if size > maxBytes {
		return nil, r.tooLarge()
	}
	data, err := readAll(r.ctx, src, size, maxBytes)
	switch {
	case errors.Is(err, errOverLimit):
		return nil, r.tooLarge()
	case err != nil:
		return nil, r.errorf("%w", err)
	}
	return data, nil
}

// readAll reads up to limit bytes, of which size are expected. It gathers
// blocks and joins them once, as regrowing one slice would take more memory.
func readAll(ctx context.Context, src io.Reader, size, limit int64) ([]byte, error) {
	const firstBlock, step = 4 << 10, 16 << 20
	var full [][]byte
	block := make([]byte, 0, size+firstBlock)
	for total := int64(0); ctx.Err() == nil; {
		if len(block) == cap(block) {
			full, block = append(full, block), make([]byte, 0, min(total, step))
		}
		n, err := src.Read(block[len(block):min(cap(block), len(block)+step)])
		block, total = block[:len(block)+n], total+int64(n)
		switch {
		case total > limit:
			return nil, errOverLimit
		case err == io.EOF && full == nil:
			return block, nil
		case err == io.EOF:
			return slices.Concat(append(full, block)...), nil
		case err != nil:
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// unpack opens gzip, or a zip archive of one file. A workbook stays as it is.
func (r *reader) unpack(data []byte) ([]byte, error) {
	var packed io.ReadCloser
	var err error
	switch {
	case bytes.HasPrefix(data, gzipMagic):
		packed, err = gzip.NewReader(bytes.NewReader(data))
	case bytes.HasPrefix(data, zipMagic):
		var only *zip.File
		if only, err = r.onlyMember(data); only == nil {
			return data, err
		}
		packed, err = only.Open()
	default:
		return data, nil
	}
	if err == nil {
		defer packed.Close()
		data, err = readAll(r.ctx, packed, 0, r.allowance())
	}
	switch {
	case errors.Is(err, errOverLimit):
		return nil, r.unpacksTooFar()
	case err != nil:
		return nil, r.damaged("packed file", err)
	}
	return data, nil
}

// onlyMember returns the one file in a zip archive, or nil for a workbook.
func (r *reader) onlyMember(data []byte) (*zip.File, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, r.damaged("workbook or zip archive", err)
	}
	var members []*zip.File
	for _, f := range archive.File {
		switch name := strings.ToLower(f.Name); {
		case strings.HasSuffix(name, "workbook.xml"):
			return nil, nil
		case name == "content.xml", name == "xl/workbook.bin", strings.HasSuffix(name, ".iwa"):
			return nil, r.errorf("ods, xlsb and Numbers workbooks are not read; save it as xlsx or CSV")
		case !f.FileInfo().IsDir() && !strings.HasPrefix(path.Base(name), "."): // macOS adds hidden files
			members = append(members, f)
		}
	}
	if len(members) != 1 {
		return nil, r.errorf("this zip archive holds %d files; unpack it and name one", len(members))
	}
	return members[0], nil
}

func (r *reader) damaged(what string, cause error) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	return r.errorf("the %s is damaged or cut short (%w); save or download it again", what, cause)
}
