package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/gplib/table/internal/read"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// An Option settles something that a file leaves open. A bad value is an
// error from the function that is given the option.
type Option struct {
	name  string
	value any // of an option that can have only one; nil for those that add up
	apply func(*read.Options) error
}

func settle(opts []Option) (read.Options, error) {
	var settled read.Options
	values := map[string]any{}
	for _, o := range opts {
		if o.apply == nil {
			continue
		}
		if earlier, ok := values[o.name]; ok && earlier != o.value {
			return settled, fmt.Errorf("%s is given twice, as %#v and as %#v; keep one", o.name, earlier, o.value)
		}
		values[o.name] = o.value
		if err := o.apply(&settled); err != nil {
			return settled, err
		}
	}
	return settled, nil
}

// Sheet chooses a sheet of a workbook by its name, or by its number from 1.
// The default is the first visible sheet that holds numbers or dates.
func Sheet(name string) Option {
	return Option{"Sheet", name, func(o *read.Options) error {
		o.Sheet = name
		return nil
	}}
}

// Sep names what separates the fields of a row: one character such as ";",
// or "tab", or "space" for any run of spaces and tabs.
func Sep(separator string) Option {
	return Option{"Sep", separator, func(o *read.Options) error {
		named := map[string]string{"tab": "\t", `\t`: "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
		s, ok := named[strings.ToLower(separator)]
		if !ok {
			s = separator
		}
		if len(s) != 1 || !strings.Contains("\t\x1f ,;|:^~!&/=@", s) {
			return fmt.Errorf(`%q is no separator; give gp.Sep or --sep a mark such as "," or ";", or "tab" or "space"`, separator)
		}
		o.Separator = s[0]
		return nil
	}}
}

// Decimal names the decimal mark, "." or ",". The other of the two may then
// separate thousands.
func Decimal(mark string) Option {
	return Option{"Decimal", mark, func(o *read.Options) error {
		if mark != "." && mark != "," {
			return fmt.Errorf(`%q is no decimal mark; give gp.Decimal or --decimal "." or ","`, mark)
		}
		o.Decimal = mark[0]
		return nil
	}}
}

// Dates names the order of day, month and year in dates such as 01/02/03:
// "dmy", "mdy" or "ymd". Dates that can only mean one thing by their form,
// such as 2003-02-01, are not affected.
func Dates(order string) Option {
	return Option{"Dates", order, func(o *read.Options) error {
		at := spelling.Order(slices.Index(spelling.Orders[:], strings.ToLower(order)))
		if at < 0 {
			return fmt.Errorf(`%q is no order of dates; give gp.Dates or --dates "dmy", "mdy" or "ymd"`, order)
		}
		o.Dates = &at
		return nil
	}}
}

// Header names the row that holds the names of the columns, counted from 1.
// Rows above it are skipped. Header(0) says that there is none, and the
// columns are named V1, V2 and so on.
func Header(row int) Option {
	return Option{"Header", row, func(o *read.Options) error {
		if row < 0 {
			return fmt.Errorf("%d is no row; give gp.Header or --header a row from 1, or 0 for no header", row)
		}
		o.Header = &row
		return nil
	}}
}

// Skip skips the first rows of a file, whatever they hold. [Header] still counts
// from the top, so Header(2) with Skip(4) takes names from row 2 and data from row 5.
func Skip(rows int) Option {
	return Option{"Skip", rows, func(o *read.Options) error {
		if rows < 0 {
			return fmt.Errorf("%d is no number of rows; give gp.Skip or --skip 0 or more", rows)
		}
		o.Skip = rows
		return nil
	}}
}

// SkipLast skips the last rows of a file, counted from the last that is not empty.
func SkipLast(rows int) Option {
	return Option{"SkipLast", rows, func(o *read.Options) error {
		if rows < 0 {
			return fmt.Errorf("%d is no number of rows; give gp.SkipLast or --skip-last 0 or more", rows)
		}
		o.SkipLast = rows
		return nil
	}}
}

// Encoding names the encoding of a text file, such as "windows-1252" or
// "shift_jis". UTF-8, and UTF-16 with a byte-order mark, need no naming.
func Encoding(name string) Option {
	return Option{"Encoding", name, func(o *read.Options) error {
		o.Encoding = name
		_, err := read.Decoder(name)
		return err
	}}
}

// Missing names further codes that mean "no value" in any column, such as "-1" or
// "Ice". A code that is a number, written with a point, matches by its value.
//
// By default a code of nines, such as -99.99 or 9999, is missing where it lies far
// outside the rest of its column. The word "none", or no code at all, turns that off.
func Missing(codes ...string) Option {
	codes = slices.Clone(codes)
	return Option{"Missing", nil, func(o *read.Options) error {
		o.KeepNines = o.KeepNines || len(codes) == 0
		for _, code := range codes {
			code = spelling.Trim(code)
			switch code {
			case "none":
				o.KeepNines = true
			case "":
			default:
				o.Missing = append(o.Missing, code)
			}
		}
		return nil
	}}
}

// AsText reads columns as labels, whatever they look like. Only an empty cell
// or a code given to [Missing] is then missing, so "NA" and "007" stay as they are.
func AsText(columns ...string) Option {
	columns = slices.Clone(columns)
	return Option{"AsText", nil, func(o *read.Options) error {
		o.AsText = append(o.AsText, columns...)
		return nil
	}}
}

// AsNumber reads columns as numbers, though they are stored as text, have more
// digits than a float64 keeps, or look like dates such as 20240131.
func AsNumber(columns ...string) Option {
	columns = slices.Clone(columns)
	return Option{"AsNumber", nil, func(o *read.Options) error {
		o.AsNumber = append(o.AsNumber, columns...)
		return nil
	}}
}

// JoinTime adds a column of times of day to a column of dates, and drops it.
func JoinTime(date, clock string) Option {
	return Option{"JoinTime", nil, func(o *read.Options) error {
		o.JoinTime = append(o.JoinTime, [2]string{date, clock})
		return nil
	}}
}

// WherePresent lets [AsText], [AsNumber] and [JoinTime] name columns that the file
// lacks, so that one list of options serves both the data and the points to predict at.
func WherePresent() Option {
	return Option{"WherePresent", nil, func(o *read.Options) error {
		o.WherePresent = true
		return nil
	}}
}
