package read

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/gzip"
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

// headBytes is how much of a file is looked at to tell what it is.
const headBytes = 4 << 10

// isParquet is not misled by a text whose first column is named PAR1.
func isParquet(data []byte) bool {
	return bytes.HasPrefix(data, parquetMagic) && bytes.IndexByte(data[:min(len(data), headBytes)], 0) >= 0
}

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
	data, err := r.content(src, size, maxBytes)
	switch {
	case errors.Is(err, errOverLimit):
		return nil, r.tooLarge()
	case err != nil:
		return nil, r.errorf("%w", err)
	}
	return data, nil
}

// content reads a stream, and decodes it on the way if it is text.
func (r *reader) content(src io.Reader, size, limit int64) ([]byte, error) {
	buffered := bufio.NewReaderSize(r.meter.watch("the file", src, size), 16*headBytes)
	head, err := buffered.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.HasPrefix(head, gzipMagic) || bytes.HasPrefix(head, zipMagic) || isParquet(head) {
		return readAll(buffered, size, limit)
	}
	if err := refuseOtherFormats(head); err != nil {
		return nil, err
	}
	text, err := decode(buffered, r.Encoding)
	if err != nil {
		return nil, err
	}
	return readAll(text, size, limit)
}

// A formatError refuses a sound file of a kind that is not read.
type formatError string

func (e formatError) Error() string { return string(e) }

// refuseOtherFormats names the files that users most often take for tables.
func refuseOtherFormats(head []byte) error {
	start := strings.ToLower(string(bytes.TrimSpace(head)))
	switch {
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return formatError("this is an old xls workbook, or one with a password; save it as xlsx or CSV, with no password")
	case strings.HasPrefix(start, "<!doctype"), strings.HasPrefix(start, "<html"), strings.HasPrefix(start, "<?xml"):
		return formatError("this is a web page or XML; download the raw file, or save the table as CSV")
	case strings.HasPrefix(start, "version https://git-lfs"):
		return formatError("this is a Git LFS pointer; fetch the data with git lfs pull")
	}
	return nil
}

// readAll reads up to limit bytes, of which size are expected. It gathers
// blocks and joins them once, as regrowing one slice would take more memory.
func readAll(src io.Reader, size, limit int64) ([]byte, error) {
	const firstBlock, largestBlock = 4 << 10, 16 << 20
	var full [][]byte
	var total int64
	block := make([]byte, 0, size+firstBlock)
	for {
		if len(block) == cap(block) {
			full = append(full, block)
			block = make([]byte, 0, min(total, largestBlock))
		}
		n, err := src.Read(block[len(block):cap(block)])
		block = block[:len(block)+n]
		total += int64(n)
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
		only, err = r.onlyMember(data)
		if only == nil {
			return data, err
		}
		packed, err = only.Open()
	default:
		return data, nil
	}
	if err == nil {
		defer packed.Close()
		data, err = r.content(packed, 0, r.allowance())
	}
	switch {
	case errors.Is(err, errOverLimit):
		return nil, r.unpacksTooFar()
	case errors.As(err, new(formatError)):
		return nil, r.errorf("%w", err)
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
	return r.errorf("the %s is damaged or cut short (%w); save or download it again", what, cause)
}
