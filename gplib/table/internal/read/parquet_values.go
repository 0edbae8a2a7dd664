package read

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// A parquetType is how a column is stored, and what that stands for.
type parquetType struct {
	stored  parquet.Kind
	logical format.LogicalTypeValue // may be nil
}

// parquetTypes returns the type of each leaf column. It prefers the file's own
// word to that of parquet-go, which drops the types it has no Go value for but
// does translate the annotations of old files.
func parquetTypes(f *parquet.File) []parquetType {
	var types []parquetType
	paths := f.Schema().Columns()
	for _, element := range f.Metadata().Schema[1:] {
		if element.NumChildren.V > 0 || !element.Type.Valid {
			continue
		}
		t := parquetType{stored: parquet.Kind(element.Type.V), logical: element.LogicalType.Value}
		if leaf, ok := f.Schema().Lookup(paths[len(types)]...); ok && t.logical == nil && leaf.Node.Type().LogicalType() != nil {
			t.logical = leaf.Node.Type().LogicalType().Value
		}
		types = append(types, t)
	}
	return types
}

// store makes c a column of n missing values, and returns the function that fills a row.
func (t parquetType) store(c *cells, n int) func(row int, v parquet.Value) {
	if toTime := t.toTime(); toTime != nil {
		c.micros = slices.Repeat([]int64{NoTime}, n)
		return func(row int, v parquet.Value) { c.micros[row] = toTime(v) }
	}
	toNumber := t.toNumber()
	if toNumber == nil {
		c.fields = make([]string, n)
		toText := t.toText()
		return func(row int, v parquet.Value) { c.fields[row] = toText(v) }
	}
	c.numbers = slices.Repeat([]float64{math.NaN()}, n)
	return func(row int, v parquet.Value) {
		number := toNumber(v)
		if math.Abs(number) >= 1<<53 {
			if digits := t.digits(v); spelling.LosesDigits(digits) {
				c.setField(row, n, digits)
				return
			}
		}
		c.numbers[row] = number
	}
}

// digits spells a value of a type of whole numbers, and gives "" for any other.
func (t parquetType) digits(v parquet.Value) string {
	switch logical := t.logical.(type) {
	case *format.DecimalType:
		if logical.Scale == 0 {
			return unscaled(v).String()
		}
		return ""
	case *format.IntType:
		if !logical.IsSigned {
			return strconv.FormatUint(v.Uint64(), 10)
		}
	}
	if t.stored != parquet.Int64 {
		return ""
	}
	return strconv.FormatInt(v.Int64(), 10)
}

// toTime returns the conversion to microseconds, or nil if t is no time.
func (t parquetType) toTime() func(parquet.Value) int64 {
	switch logical := t.logical.(type) {
	case *format.DateType:
		return func(v parquet.Value) int64 { return int64(v.Int32()) * microsPerDay }
	case *format.TimestampType:
		switch logical.Unit.Value.(type) {
		case *format.MilliSeconds:
			return func(v parquet.Value) int64 { return v.Int64() * 1000 }
		case *format.NanoSeconds:
			return func(v parquet.Value) int64 { return v.Int64() / 1000 }
		}
		return parquet.Value.Int64
	}
	if t.stored != parquet.Int96 {
		return nil
	}
	return func(v parquet.Value) int64 { // Spark's nanoseconds into a Julian day
		const julian1970 = 2_440_588
		words := v.Int96()
		return (int64(words[2])-julian1970)*microsPerDay + (int64(words[1])<<32|int64(words[0]))/1000
	}
}

// toNumber returns the conversion to a number, or nil if t is none.
func (t parquetType) toNumber() func(parquet.Value) float64 {
	switch logical := t.logical.(type) {
	case *format.DecimalType:
		return func(v parquet.Value) float64 {
			number, _ := strconv.ParseFloat(fmt.Sprintf("%ve%d", unscaled(v), -logical.Scale), 64) // ±Inf on overflow
			return number
		}
	case *format.TimeType: // a time of day, in days
		switch logical.Unit.Value.(type) {
		case *format.MilliSeconds:
			return func(v parquet.Value) float64 { return float64(v.Int32()) / (microsPerDay / 1000) }
		case *format.NanoSeconds:
			return func(v parquet.Value) float64 { return float64(v.Int64()) / (microsPerDay * 1000) }
		}
		return func(v parquet.Value) float64 { return float64(v.Int64()) / microsPerDay }
	case *format.Float16Type:
		return func(v parquet.Value) float64 { return halfFloat(binary.LittleEndian.Uint16(v.ByteArray())) }
	case *format.IntType:
		if !logical.IsSigned && t.stored == parquet.Int32 {
			return func(v parquet.Value) float64 { return float64(v.Uint32()) }
		} else if !logical.IsSigned {
			return func(v parquet.Value) float64 { return float64(v.Uint64()) }
		}
	}
	switch t.stored {
	case parquet.Int32:
		return func(v parquet.Value) float64 { return float64(v.Int32()) }
	case parquet.Int64:
		return func(v parquet.Value) float64 { return float64(v.Int64()) }
	case parquet.Float:
		return func(v parquet.Value) float64 { return float64(v.Float()) }
	case parquet.Double:
		return parquet.Value.Double
	}
	return nil
}

// unscaled returns the digits of a decimal, whose bytes are big-endian two's complement.
func unscaled(v parquet.Value) *big.Int {
	switch v.Kind() {
	case parquet.Int32:
		return big.NewInt(int64(v.Int32()))
	case parquet.Int64:
		return big.NewInt(v.Int64())
	}
	b := v.ByteArray()
	n := new(big.Int).SetBytes(b)
	if len(b) > 0 && b[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(b))))
	}
	return n
}

// halfFloat decodes IEEE 754 binary16: a sign, 5 bits of exponent, 10 of fraction.
func halfFloat(bits uint16) float64 {
	sign, exponent, fraction := 1-2*int(bits>>15), int(bits>>10&31), int(bits&1023)
	switch {
	case exponent == 0:
		return math.Ldexp(float64(sign*fraction), -24)
	case exponent < 31:
		return math.Ldexp(float64(sign*(1024+fraction)), exponent-25)
	case fraction == 0:
		return math.Inf(sign)
	}
	return math.NaN()
}

// toText returns the conversion to text. Bytes that are none, such as a UUID, are given in hexadecimal.
func (t parquetType) toText() func(parquet.Value) string {
	if t.stored == parquet.Boolean {
		return func(v parquet.Value) string { return strconv.FormatBool(v.Boolean()) }
	}
	_, isUUID := t.logical.(*format.UUIDType)
	known := map[string]string{} // so that a dictionary's entry is not copied for each row
	return func(v parquet.Value) string {
		if text, ok := known[string(v.ByteArray())]; ok {
			return text
		}
		stored := string(v.ByteArray())
		text := spelling.Trim(stored)
		if isUUID || !utf8.ValidString(stored) {
			text = "0x" + hex.EncodeToString(v.ByteArray())
		}
		known[stored] = text
		return text
	}
}
