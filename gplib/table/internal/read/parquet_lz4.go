package read

import (
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"
)

// Columns packed with LZ4 are unpacked here. parquet-go lacks the older of the two
// codecs, and with the newer it answers a damaged page by asking for ever more memory.

func usesLZ4(c *format.ColumnMetaData) bool { return c.Codec == format.Lz4 || c.Codec == format.Lz4Raw }

// appendUnpacked appends a column's pages, unpacked, to a file, and points c at them.
func appendUnpacked(file []byte, c *format.ColumnMetaData, pages []page) ([]byte, error) {
	start := len(file)
	c.Codec, c.DictionaryPageOffset, c.DataPageOffset = format.Uncompressed, 0, int64(start)
	for _, p := range pages {
		body, err := p.unpackLZ4()
		if err != nil {
			return nil, err
		}
		p.header.CRC = 0
		p.header.CompressedPageSize = int32(len(body))
		header, err := thrift.Marshal(new(thrift.CompactProtocol), &p.header)
		if err != nil {
			return nil, err
		}
		file = append(append(file, header...), body...)
		if p.header.Type == format.DictionaryPage {
			c.DictionaryPageOffset, c.DataPageOffset = int64(start), int64(len(file))
		}
	}
	c.TotalCompressedSize = int64(len(file) - start)
	return file, nil
}

func (p page) unpackLZ4() ([]byte, error) {
	const bestRatio = 255
	v2 := p.header.DataPageHeaderV2.V
	if v2.IsCompressed.Valid && !v2.IsCompressed.V {
		return p.body, nil
	}
	size := int(p.header.UncompressedPageSize)
	levels := int(v2.DefinitionLevelsByteLength) + int(v2.RepetitionLevelsByteLength) // never packed
	if levels < 0 || levels > min(size, len(p.body)) || size > bestRatio*len(p.body) {
		return nil, errors.New("a page has the wrong size")
	}
	body := make([]byte, size)
	copy(body, p.body[:levels])
	packed, plain := p.body[levels:], body[levels:]
	if len(plain) == 0 || unpackHadoop(packed, plain) || unpackBlock(packed, plain) {
		return body, nil
	}
	return nil, errors.New("a page is not LZ4")
}

func unpackBlock(packed, plain []byte) bool {
	n, err := lz4.UncompressBlock(packed, plain)
	return err == nil && n == len(plain)
}

// unpackHadoop reads blocks that each follow their unpacked and packed sizes. The
// older codec means this to some writers, and one bare block to others.
func unpackHadoop(packed, plain []byte) bool {
	for len(packed) >= 8 {
		to, from := int64(binary.BigEndian.Uint32(packed)), int64(binary.BigEndian.Uint32(packed[4:]))
		packed = packed[8:]
		if from > int64(len(packed)) || to > int64(len(plain)) || !unpackBlock(packed[:from], plain[:to]) {
			return false
		}
		packed, plain = packed[from:], plain[to:]
	}
	return len(packed) == 0 && len(plain) == 0
}
