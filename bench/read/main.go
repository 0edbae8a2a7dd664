// Read times the reading of one table, for bench/read.py. It prints the
// seconds taken, the number of rows, and the sum of the last column.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/gpnb/gpnb/gplib/table"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: read FILE")
	}
	start := time.Now()
	t, err := table.Read(context.Background(), os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	seconds := time.Since(start).Seconds()
	cols := t.Columns()
	last, err := cols[len(cols)-1].Floats()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(seconds, t.Len(), floats.Sum(last))
}
