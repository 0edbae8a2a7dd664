package read

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// openParquet checks the sizes in a file before parquet-go sees them, as it
// allocates whatever a damaged file claims.
func (r *reader) openParquet(data []byte) (*parquet.File, error) {
	damaged := func(err error) (*parquet.File, error) { return nil, r.damaged("Parquet file", err) }
	end := len(data) - 8
	if end < 4 || !bytes.HasSuffix(data, parquetMagic) || int64(binary.LittleEndian.Uint32(data[end:])) > int64(end) {
		return damaged(errors.New("it has no footer"))
	}
	var protocol thrift.CompactProtocol
	footer := data[end-int(binary.LittleEndian.Uint32(data[end:])) : end]
	if err := skipThrift(protocol.NewReaderFromBytes(footer), thrift.STRUCT, 0); err != nil {
		return damaged(err)
	}
	f, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return damaged(err)
	}
	var unpacked int64
	for _, group := range f.Metadata().RowGroups {
		for _, c := range group.Columns {
			start := c.MetaData.DataPageOffset
			if c.MetaData.DictionaryPageOffset != 0 {
				start = c.MetaData.DictionaryPageOffset
			}
			if size := c.MetaData.TotalCompressedSize; start < 0 || size < 0 || size > int64(len(data))-start {
				return damaged(errors.New("a column lies outside it"))
			}
			for pages := data[start:][:c.MetaData.TotalCompressedSize]; len(pages) > 0; {
				var h format.PageHeader
				src := protocol.NewReaderFromBytes(pages)
				if err := thrift.NewDecoder(src).Decode(&h); err != nil {
					return damaged(err)
				}
				if pages = pages[src.BytesRead():]; h.CompressedPageSize < 0 || int(h.CompressedPageSize) > len(pages) {
					return damaged(errors.New("a page lies outside its column"))
				}
				pages = pages[h.CompressedPageSize:]
				values := max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues, h.DictionaryPageHeader.V.NumValues, 0)
				if unpacked += max(int64(h.UncompressedPageSize), 4*int64(values)); unpacked > r.allowance() {
					return nil, r.unpacksTooFar()
				}
			}
		}
	}
	return f, nil
}

// skipThrift walks over one value, which proves that its lists are as long as they claim.
func skipThrift(src thrift.Reader, t thrift.Type, depth int) (err error) {
	const deepest = 32
	switch {
	case depth > deepest:
		return errors.New("its footer is nested too deeply")
	case t == thrift.TRUE, t == thrift.FALSE, t == thrift.I8:
		_, err = src.ReadInt8()
	case t == thrift.I16, t == thrift.I32, t == thrift.I64:
		_, err = src.ReadInt64()
	case t == thrift.DOUBLE:
		_, err = src.ReadFloat64()
	case t == thrift.BINARY:
		_, err = src.ReadBytes()
	case t == thrift.LIST:
		var list thrift.List
		for list, err = src.ReadList(); err == nil && list.Size > 0; list.Size-- {
			err = skipThrift(src, list.Type, depth+1)
		}
	case t == thrift.STRUCT:
		for err == nil {
			var field thrift.Field
			if field, err = src.ReadField(); err != nil || field.Type == thrift.STOP {
				break
			}
			if field.Type != thrift.TRUE && field.Type != thrift.FALSE { // these are their own value
				err = skipThrift(src, field.Type, depth+1)
			}
		}
	default:
		return errors.New("its footer is not valid")
	}
	return err
}
