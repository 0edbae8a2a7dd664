package read

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// parquet-go expands a run to whatever length it claims, so five damaged bytes could take gigabytes.

var errLongRun = errors.New("a run is longer than its page")

// checkRuns looks at the pages of every column that has one value in a row.
func (r *reader) checkRuns(f *parquet.File, data []byte) error {
	for _, path := range f.Schema().Columns() {
		leaf, _ := f.Schema().Lookup(path...)
		for _, group := range f.Metadata().RowGroups {
			if leaf.MaxRepetitionLevel > 0 || leaf.ColumnIndex >= len(group.Columns) || r.ctx.Err() != nil {
				continue
			}
			c := &group.Columns[leaf.ColumnIndex].MetaData
			pages, err := splitPages(data, c)
			if err != nil {
				return err
			}
			for _, p := range pages {
				if err := p.checkRuns(c.Codec, leaf.MaxDefinitionLevel); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (p page) checkRuns(codec format.CompressionCodec, maxLevel int) error {
	levels, values, encoding, err := p.parts(codec, maxLevel > 0)
	if err != nil {
		return err
	}
	most := 2*uint64(p.values()) + 4096 // writers pad their last run
	width := 0
	switch {
	case len(values) > 0 && (encoding == format.RLEDictionary || encoding == format.PlainDictionary): //nolint:staticcheck // older files have it
		width, values = int(values[0]), values[1:]
	case encoding == format.RLE:
		width = 1
		values, _ = cutSized(values)
	default:
		values = nil
	}
	if countInRuns(levels, bits.Len(uint(maxLevel))) > most || countInRuns(values, width) > most {
		return errLongRun
	}
	return nil
}

// parts returns a data page's definition levels and its values, unpacked.
func (p page) parts(codec format.CompressionCodec, hasLevels bool) (levels, values []byte, encoding format.Encoding, err error) {
	unpack := parquet.LookupCompressionCodec(codec).Decode
	switch p.header.Type {
	case format.DataPage:
		values, err = unpack(nil, p.body)
		if hasLevels {
			levels, values = cutSized(values)
		}
		return levels, values, p.header.DataPageHeader.V.Encoding, err
	case format.DataPageV2:
		h := p.header.DataPageHeaderV2.V
		from := int(h.RepetitionLevelsByteLength)
		to := from + int(h.DefinitionLevelsByteLength)
		if from < 0 || to < from || to > len(p.body) {
			return nil, nil, 0, errors.New("a page has the wrong size")
		}
		values = p.body[to:]
		if len(values) > 0 && (!h.IsCompressed.Valid || h.IsCompressed.V) {
			values, err = unpack(nil, values)
		}
		return p.body[from:to], values, h.Encoding, err
	}
	return nil, nil, format.Plain, nil
}

// cutSized parts the bytes that follow their own length from the rest.
func cutSized(data []byte) (sized, rest []byte) {
	if len(data) < 4 {
		return nil, nil
	}
	n := min(int64(binary.LittleEndian.Uint32(data)), int64(len(data)-4))
	return data[4:][:n], data[4+n:]
}

// countInRuns returns how many values of so many bits some runs claim to hold. A run is
// one value repeated or, if its header is odd, so many groups of eight packed values.
func countInRuns(runs []byte, width int) (total uint64) {
	for len(runs) > 0 {
		header, n := binary.Uvarint(runs)
		if n <= 0 {
			break
		}
		count := min(header>>1, math.MaxUint32)
		size := uint64(width+7) / 8
		switch {
		case count == 0:
			size = 0
		case header&1 == 1:
			size = count * uint64(width)
			count *= 8
		}
		total += count
		runs = runs[min(uint64(n)+size, uint64(len(runs))):]
	}
	return total
}
