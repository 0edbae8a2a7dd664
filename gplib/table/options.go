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
	apply func(*read.Options) error
}

func settle(opts []Option) (read.Options, error) {
	var settled read.Options
	for _, o := range opts {
		if o.apply == nil {
			continue
		}
		if err := o.apply(&settled); err != nil {
			return settled, err
		}
	}
	return settled, nil
}

// Sheet chooses a sheet of a workbook by its name, or by its number from 1.
// The default is the first visible sheet that holds numbers or dates.
func Sheet(name string) Option {
	return Option{func(o *read.Options) error {
		o.Sheet = name
		return nil
	}}
}

// Sep names what separates the fields of a row: one character such as ";",
// or "tab", or "space" for any run of spaces and tabs.
func Sep(separator string) Option {
	return Option{func(o *read.Options) error {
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
	return Option{func(o *read.Options) error {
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
	return Option{func(o *read.Options) error {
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
	return Option{func(o *read.Options) error {
		if row < 0 {
			return fmt.Errorf("%d is no row; give gp.Header or --header a row from 1, or 0 for no header", row)
		}
		o.Header = &row
		return nil
	}}
}

// Encoding names the encoding of a text file, such as "windows-1251" or
// "shift_jis". UTF-8, UTF-16 and Windows-1252 need no naming.
func Encoding(name string) Option {
	return Option{func(o *read.Options) error {
		o.Encoding = name
		return nil
	}}
}

// AsText reads columns as labels, whatever they look like. Only an empty cell
// is then missing, so "NA" and "007" stay as they are.
func AsText(columns ...string) Option {
	columns = slices.Clone(columns)
	return Option{func(o *read.Options) error {
		o.AsText = append(o.AsText, columns...)
		return nil
	}}
}
