package read

import (
	"bytes"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// otherFormats are files that users may take for tables, by how they start.
var otherFormats = [...]struct{ magic, message string }{
	{"\xd0\xcf\x11\xe0", "this is an old xls workbook, or one with a password; save it as xlsx or CSV, without a password"},
	{"BZh91AY", "bzip2 is not read; unpack the file, or pack it with gzip"},
	{"\xfd7zXZ", "xz is not read; unpack the file, or pack it with gzip"},
	{"\x28\xb5\x2f\xfd", "zstd is not read; unpack the file, or pack it with gzip"},
	{"%PDF-", "this is a PDF document; save the table as CSV"},
	{"<!DOCTYPE", "this is a web page; download the raw file, or save the table as CSV"},
	{"<!doctype", "this is a web page; download the raw file, or save the table as CSV"},
	{"<html", "this is a web page; download the raw file, or save the table as CSV"},
	{"<?xml", "XML is not read; save the table as xlsx or CSV"},
	{"version https://git-lfs", "this is a Git LFS pointer; fetch the data with git lfs pull"},
}

// decode returns data as UTF-8 in which every line ends with "\n". It takes
// data over, and may change it.
func (r *reader) decode(data []byte) (string, error) {
	for _, f := range otherFormats {
		if bytes.HasPrefix(bytes.TrimLeft(data, " \r\n"), []byte(f.magic)) {
			return "", r.errorf("%s", f.message)
		}
	}
	from, err := r.encodingOf(data)
	if err != nil {
		return "", err
	}
	if from != nil {
		if data, err = from.NewDecoder().Bytes(data); err != nil {
			return "", r.damaged("text", err)
		}
	}
	data = unifyLineEnds(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if isBinary(data) {
		return "", r.errorf("this is not text, xlsx or Parquet; save the table as CSV")
	}
	// A copy would double the memory that a large file takes.
	return unsafe.String(unsafe.SliceData(data), len(data)), nil
}

// encodingOf returns nil for UTF-8.
func (r *reader) encodingOf(data []byte) (encoding.Encoding, error) {
	has := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	switch {
	case has("\xff\xfe\x00\x00"), has("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), nil
	case has("\xff\xfe"), has("\xfe\xff"):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case r.Encoding != "":
		return r.namedEncoding()
	}
	// Without a mark, UTF-16 shows in the zero half of each ASCII character.
	var zeros [2]int
	head := data[:min(len(data), 4096)]
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	for half, order := range [2]unicode.Endianness{unicode.BigEndian, unicode.LittleEndian} {
		if 5*zeros[half] > len(head) && zeros[half] > 10*zeros[1-half] {
			return unicode.UTF16(order, unicode.IgnoreBOM), nil
		}
	}
	if utf8.Valid(data) {
		return nil, nil
	}
	if has("\uFEFF") {
		return unicode.UTF8, nil
	}
	r.notef(`the text is not UTF-8 and was read as Windows-1252; if letters look wrong, name the encoding, as in gp.Encoding("shift_jis") or --encoding shift_jis`)
	return charmap.Windows1252, nil
}

func (r *reader) namedEncoding() (encoding.Encoding, error) {
	name := strings.ToLower(r.Encoding)
	aliases := strings.NewReplacer("-sig", "", "cp932", "sjis", "cp936", "gbk", "cp949", "euc-kr", "macroman", "mac", "latin-", "latin")
	from, err := htmlindex.Get(aliases.Replace(name))
	if err != nil {
		return nil, r.errorf("%q is not a known encoding; give gp.Encoding or --encoding a name such as utf-8, utf-16le, windows-1251, latin2, shift_jis or gbk", r.Encoding)
	}
	return from, nil
}

// unifyLineEnds turns "\r\n", "\r" and "\r\r\n" into "\n", in place. The last
// is what Python's csv module writes on Windows when left to its defaults.
func unifyLineEnds(data []byte) []byte {
	kept := bytes.IndexByte(data, '\r')
	if kept < 0 {
		return data
	}
	for rest := data[kept:]; len(rest) > 0; {
		switch {
		case bytes.HasPrefix(rest, []byte("\r\n")):
			rest = rest[1:]
		case bytes.HasPrefix(rest, []byte("\r\r\n")):
			rest = rest[2:]
		default:
			rest[0] = '\n'
		}
		n := bytes.IndexByte(rest, '\r')
		if n < 0 {
			n = len(rest)
		}
		kept += copy(data[kept:], rest[:n])
		rest = rest[n:]
	}
	return data[:kept]
}

// isBinary looks for control characters. NUL and escape are let through, as
// exports pad with the one and terminals colour with the other.
func isBinary(data []byte) bool {
	head, controls := data[:min(len(data), 4096)], 0
	for _, b := range head {
		if 0 < b && b < '\t' || '\r' < b && b < 0x1A {
			controls++
		}
	}
	return 100*controls > len(head)
}
