package read

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// decode returns src as UTF-8. A byte-order mark wins over the named encoding.
func decode(src io.Reader, encoding string) (io.Reader, error) {
	decoder, err := Decoder(encoding)
	if err != nil {
		return nil, err
	}
	return transform.NewReader(src, decoder), nil
}

// Decoder returns the decoder of a named encoding, or for "", of UTF-8. That
// one leaves bad bytes as they are, so that their row can be named.
func Decoder(name string) (transform.Transformer, error) {
	if isUTF8(name) {
		return unicode.BOMOverride(transform.Nop), nil
	}
	if strings.EqualFold(name, "utf-32") { // BOMOverride would take its mark for that of UTF-16
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM).NewDecoder(), nil
	}
	pythonNames := strings.NewReplacer(
		"cp932", "sjis", "cp936", "gbk", "cp949", "euc-kr", "macroman", "mac", "latin-", "latin")
	encoding, err := htmlindex.Get(pythonNames.Replace(strings.ToLower(name)))
	if err != nil {
		return nil, fmt.Errorf("%q is not a known encoding; give gp.Encoding or --encoding a name such as "+
			"windows-1252, utf-16le, latin2, shift_jis or gbk", name)
	}
	return unicode.BOMOverride(encoding.NewDecoder()), nil
}

func isUTF8(name string) bool {
	name = strings.TrimSuffix(strings.ToLower(name), "-sig")
	return name == "" || name == "utf-8" || name == "utf8"
}

// checkText returns decoded data as text in which every line ends with "\n",
// unless some of it is not text. It takes data over, and may change it.
func (r *reader) checkText(data []byte) (string, error) {
	if isBinary(data) {
		return "", r.errorAt(1, "this is not text, xlsx or Parquet; save the table as CSV, or if it is text, "+
			`name its encoding, as in gp.Encoding("utf-16le") or --encoding utf-16le`)
	}
	data = unifyLineEnds(data)
	// A copy would double the memory that a large file takes.
	text := unsafe.String(unsafe.SliceData(data), len(data))
	encoding, bad := "UTF-8", -1
	switch {
	case !utf8.ValidString(text):
		bad = firstInvalid(text)
	case !isUTF8(r.Encoding):
		encoding, bad = r.Encoding, strings.Index(text, string(utf8.RuneError))
	}
	if bad < 0 {
		return text, nil
	}
	return "", r.errorAt(1+strings.Count(text[:bad], "\n"), "it holds bytes that are not %s text; correct them, "+
		`or name the file's encoding, as in gp.Encoding("windows-1252") or --encoding windows-1252`, encoding)
}

func firstInvalid(text string) int {
	for i, c := range text {
		if c == utf8.RuneError && !strings.HasPrefix(text[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return -1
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

// isBinary looks for control characters. Escape is let through, as terminals
// colour with it, and so are a few NULs, as exports pad with them.
func isBinary(data []byte) bool {
	head := bytes.TrimRight(data[:min(len(data), headBytes)], "\x00")
	controls := 0
	for _, b := range head {
		if 0 < b && b < '\t' || '\r' < b && b < 0x1A {
			controls++
		}
	}
	line, _, _ := bytes.Cut(head, []byte("\n"))
	return 100*controls > len(head) || 3*bytes.Count(line, []byte{0}) > len(line)
}
