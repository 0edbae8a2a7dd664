package read

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// openParquet opens a file, and counts the values that its pages claim to hold. It checks
// the sizes before parquet-go sees them, as that allocates whatever a damaged file claims.
func (r *reader) openParquet(data []byte) (f *parquet.File, values int64, err error) {
	body, footer, err := splitFooter(data)
	var meta format.FileMetaData
	if err == nil {
		err = thrift.NewDecoder(thriftReader(footer)).Decode(&meta)
	}
	if err != nil {
		return nil, 0, r.damaged("Parquet file", err)
	}
	stored := body
	var unpacked int64
	for _, group := range meta.RowGroups {
		for j := range group.Columns {
			c := &group.Columns[j].MetaData
			if c.Codec == format.LZO {
				return nil, 0, r.errorf("Parquet packed with LZO is not read; save it with snappy, zstd or gzip")
			}
			pages, err := splitPages(stored, c)
			if err != nil {
				return nil, 0, r.damaged("Parquet file", err)
			}
			for _, p := range pages {
				size := max(int64(p.header.UncompressedPageSize), 4*p.values())
				values += p.values()
				unpacked += int64(p.header.UncompressedPageSize)
				if size > r.allowance() {
					return nil, 0, r.unpacksTooFar()
				}
			}
			if unpacked > maxBytes {
				return nil, 0, r.tooLarge()
			}
			if usesLZ4(c) {
				body, err = appendUnpacked(body, c, pages)
				if err != nil || r.ctx.Err() != nil {
					return nil, 0, r.damaged("Parquet file", cmp.Or(err, r.ctx.Err()))
				}
			}
		}
	}
	if len(body) > len(stored) {
		footer, err = thrift.Marshal(new(thrift.CompactProtocol), &meta)
		if err != nil {
			return nil, 0, r.damaged("Parquet file", err)
		}
	}
	data = append(binary.LittleEndian.AppendUint32(append(body, footer...), uint32(len(footer))), parquetMagic...)
	f, err = parquet.OpenFile(bytes.NewReader(data), int64(len(data)),
		parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err == nil {
		err = r.checkRuns(f, data)
	}
	if err != nil {
		return nil, 0, r.damaged("Parquet file", err)
	}
	return f, values, nil
}

func thriftReader(data []byte) thrift.Reader {
	return new(thrift.CompactProtocol).NewReaderFromBytes(data)
}

// splitFooter parts a file's pages from a checked copy of its footer. In that, each key
// that has no value, which the format allows and parquet-go does not, gets an empty one.
func splitFooter(data []byte) (body, footer []byte, err error) {
	end := len(data) - 8
	if end < 4 || !bytes.HasSuffix(data, parquetMagic) || int64(binary.LittleEndian.Uint32(data[end:])) > int64(end) {
		return nil, nil, errors.New("it has no footer")
	}
	start := end - int(binary.LittleEndian.Uint32(data[end:]))
	w := footerWalk{src: thriftReader(data[start:end])}
	if err := w.skip(thrift.STRUCT, 0); err != nil {
		return nil, nil, err
	}
	const emptyValue = "\x18\x00" // the next field, a string, of length 0
	copied := start
	for _, at := range w.bareKeys {
		footer = append(append(footer, data[copied:start+at]...), emptyValue...)
		copied = start + at
	}
	return data[:start], append(footer, data[copied:end]...), nil
}

// A page is a piece of a column, as stored.
type page struct {
	header format.PageHeader
	body   []byte
}

func (p page) values() int64 {
	h := p.header
	return int64(max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues, h.DictionaryPageHeader.V.NumValues, 0))
}

func splitPages(file []byte, c *format.ColumnMetaData) ([]page, error) {
	start, size := cmp.Or(c.DictionaryPageOffset, c.DataPageOffset), c.TotalCompressedSize
	if start < 0 || size < 0 || size > int64(len(file))-start {
		return nil, errors.New("a column lies outside it")
	}
	var pages []page
	for rest := file[start:][:size]; len(rest) > 0; {
		var p page
		src := thriftReader(rest)
		if err := thrift.NewDecoder(src).Decode(&p.header); err != nil {
			return nil, err
		}
		rest = rest[src.BytesRead():]
		n := int(p.header.CompressedPageSize)
		if n < 0 || n > len(rest) || p.header.UncompressedPageSize < 0 {
			return nil, errors.New("a page lies outside its column")
		}
		p.body, rest = rest[:n], rest[n:]
		pages = append(pages, p)
	}
	return pages, nil
}

// A footerWalk goes over a footer, which proves that its lists are as long as they claim.
type footerWalk struct {
	src      thrift.Reader
	bareKeys []int // where the value of each key that has none would stand
}

func (w *footerWalk) skip(t thrift.Type, depth int) (err error) {
	const deepest = 32
	switch {
	case depth > deepest:
		return errors.New("its footer is nested too deeply")
	case t == thrift.TRUE, t == thrift.FALSE, t == thrift.I8:
		_, err = w.src.ReadInt8()
	case t == thrift.I16, t == thrift.I32, t == thrift.I64:
		_, err = w.src.ReadInt64()
	case t == thrift.DOUBLE:
		_, err = w.src.ReadFloat64()
	case t == thrift.BINARY:
		_, err = w.src.ReadBytes()
	case t == thrift.LIST:
		err = w.skipList(depth)
	case t == thrift.STRUCT:
		_, err = w.skipStruct(depth)
	default:
		return errors.New("its footer is not valid")
	}
	return err
}

func (w *footerWalk) skipList(depth int) error {
	list, err := w.src.ReadList()
	for ; err == nil && list.Size > 0; list.Size-- {
		if list.Type != thrift.STRUCT {
			err = w.skip(list.Type, depth+1)
			continue
		}
		var bareKey bool
		bareKey, err = w.skipStruct(depth + 1)
		if bareKey {
			w.bareKeys = append(w.bareKeys, w.src.BytesRead()-1)
		}
	}
	return err
}

// skipStruct reports whether the struct is only a string in field 1. Of those that
// stand in lists, none but a key without its value is.
func (w *footerWalk) skipStruct(depth int) (bareKey bool, err error) {
	for n := 0; ; n++ {
		field, err := w.src.ReadField()
		if err != nil || field.Type == thrift.STOP {
			return bareKey, err
		}
		bareKey = n == 0 && field.ID == 1 && field.Type == thrift.BINARY
		if field.Type == thrift.TRUE || field.Type == thrift.FALSE { // these are their own value
			continue
		}
		if err := w.skip(field.Type, depth+1); err != nil {
			return false, err
		}
	}
}
