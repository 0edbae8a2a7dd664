package table_test

import (
	"io"
	"runtime/metrics"
	"testing"

	"github.com/gpnb/gpnb/gplib/table"
)

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func FuzzRead(f *testing.F) {
	choices := []options{
		nil, {table.Header(0)}, {table.Header(2)}, {table.Sep("space")},
		{table.Sep(";"), table.Decimal(",")}, {table.Dates("ymd"), table.AsText("y")},
	}
	for _, form := range cleanForms() {
		f.Add(form.text, uint8(0))
	}
	for i, c := range readings {
		f.Add(c.text, uint8(i))
	}
	for _, c := range refusals {
		f.Add(c.text, uint8(0))
	}
	f.Fuzz(func(t *testing.T, text string, choice uint8) {
		before := allocated()
		tab, err := parse(text, choices[int(choice)%len(choices)]...)
		if used := allocated() - before; used > 1<<30 {
			t.Fatalf("reading %d bytes allocated %d", len(text), used)
		}
		if err != nil {
			return
		}
		if _, err := table.New(tab.Columns()...); err != nil || tab.Len() == 0 {
			t.Fatalf("read a table of %d rows: %v", tab.Len(), err)
		}
		for _, c := range tab.Columns() {
			c.Place(tab.Len() - 1)
		}
		if tab.String() == "" && tab.HTML() == "" || tab.Describe().Len() != len(tab.Names()) {
			t.Fatal("the table does not show")
		}
		if err := tab.WriteCSV(io.Discard); err != nil {
			t.Fatal(err)
		}
	})
}
