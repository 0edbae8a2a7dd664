package read

import (
	"testing"

	"github.com/parquet-go/parquet-go/format"
)

// No writer in Go frames its blocks as Hadoop does, so the page is spelled out.
func TestLZ4InHadoopFrames(t *testing.T) {
	// Each block is one run of literals, whose length is the upper half of its first byte.
	const framed = "\x00\x00\x00\x03\x00\x00\x00\x04\x30oak" + "\x00\x00\x00\x02\x00\x00\x00\x03\x20en"
	p := page{header: format.PageHeader{UncompressedPageSize: 5}, body: []byte(framed)}
	if got, err := p.unpackLZ4(); err != nil || string(got) != "oaken" {
		t.Errorf("got %q, %v", got, err)
	}
	p.body = p.body[:len(p.body)-1]
	if got, err := p.unpackLZ4(); err == nil {
		t.Errorf("a page that is cut short gives %q", got)
	}
}
