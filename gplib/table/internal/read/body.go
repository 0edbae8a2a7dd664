package read

import (
	"math"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

const (
	sawPoint marks = 1 << iota
	sawComma
	sawProof // a mark that cannot be one of thousands
	sawOther // a field that is not a plain number, or is too long for one
)

// decimal returns the mark that the numbers prove, or 0 if they have none. It
// fails if they have to be looked at again as text.
func (m marks) decimal() (mark byte, ok bool) {
	switch m {
	case sawPoint | sawProof:
		return '.', true
	case sawComma | sawProof:
		return ',', true
	}
	return 0, m == 0
}

// shareProof spares columns of numbers such as 1.234 a second look when the
// file has one mark throughout, and something shows it to be the decimal mark.
func shareProof(cols []cells, sep byte) {
	var all marks
	for _, c := range cols {
		all |= c.marks
	}
	if _, proven := all.decimal(); !proven && (all != sawPoint || sep != ',') {
		return
	}
	for j, c := range cols {
		if c.marks != 0 {
			cols[j].marks |= sawProof
		}
	}
}

// columns makes one pass that parses the columns that look like plain numbers and
// gathers the rest, and another that gathers any whose looks deceived.
func (g grid) columns(r *reader, l layout, told []sort) ([]cells, error) {
	plan := make([]treatment, l.width)
	for j, s := range l.sorts {
		plan[j] = parse
		if told[j] == word || s == word || s == date {
			plan[j] = gather
		}
	}
	cols := make([]cells, l.width)
	if err := r.scanBody(g, l, plan, cols); err != nil {
		return nil, err
	}
	shareProof(cols, g.sep)
	for j, c := range cols {
		plan[j] = skip
		if mark, ok := c.marks.decimal(); !ok || mark != 0 && r.Decimal != 0 && mark != r.Decimal {
			plan[j], cols[j] = gather, cells{}
		}
	}
	if !slices.Contains(plan, gather) {
		return cols, nil
	}
	return cols, r.scanBody(g, l, plan, cols)
}

// A treatment is what one pass does with a column.
type treatment uint8

const (
	skip treatment = iota
	parse
	gather
)

// A chunk is a run of lines that one goroutine scans into its own slots of the columns.
type chunk struct {
	grid
	slot    int // the first
	kept    int // rows of data
	seen    int // rows of any sort
	repeats int // rows that repeat the header
	marks   []marks
	err     error
}

// chunkBytes is small enough to share work evenly and to stop soon when asked.
const chunkBytes = 1 << 20

// scanBody fills r.Rows, and the columns that the plan names.
func (r *reader) scanBody(g grid, l layout, plan []treatment, cols []cells) error {
	err := r.scanChunks(g, l, plan, cols, chunkBytes)
	if err != nil && r.ctx.Err() == nil && len(g.text) > chunkBytes {
		// A chunk may have started within a quoted line break, and no chunk
		// but the first knows the numbers of its rows.
		err = r.scanChunks(g, l, plan, cols, len(g.text))
	}
	return err
}

func (r *reader) scanChunks(g grid, l layout, plan []treatment, cols []cells, size int) error {
	chunks, slots := g.cut(size, l.width)
	if err := r.checkShape(slots, l.width); err != nil {
		return err
	}
	r.Rows = make([]int32, slots)
	for j, t := range plan {
		switch t {
		case parse:
			cols[j] = cells{numbers: make([]float64, slots)}
		case gather:
			cols[j] = cells{fields: make([]string, slots)}
		}
	}
	var done atomic.Int64
	inParallel(len(chunks), func(k int) {
		r.scanChunk(&chunks[k], l, plan, cols)
		if len(chunks) > 1 {
			r.meter.report("rows", done.Add(1), int64(len(chunks)))
		}
	})

	// Close the gaps that blank lines and comments left.
	n, above, repeats := 0, 0, 0
	for _, c := range chunks {
		if c.err != nil {
			return c.err
		}
		for i := range c.kept {
			r.Rows[n+i] = r.Rows[c.slot+i] + int32(above)
		}
		for j, t := range plan {
			switch col := &cols[j]; t {
			case parse:
				col.marks |= c.marks[j]
				copy(col.numbers[n:], col.numbers[c.slot:][:c.kept])
			case gather:
				copy(col.fields[n:], col.fields[c.slot:][:c.kept])
			}
		}
		n, above, repeats = n+c.kept, above+c.seen, repeats+c.repeats
	}
	r.Rows = r.Rows[:n]
	for j, t := range plan {
		switch t {
		case parse:
			cols[j].numbers = cols[j].numbers[:n]
		case gather:
			cols[j].fields = cols[j].fields[:n]
		}
	}
	if firstPass := !slices.Contains(plan, skip); firstPass {
		r.noteRepeats(repeats)
	}
	return nil
}

// cut splits the body at line ends, and counts the rows that it may hold.
func (g grid) cut(size, width int) (chunks []chunk, slots int) {
	for rest := g.text; rest != ""; {
		n := min(size, len(rest))
		if more := strings.IndexByte(rest[n-1:], '\n'); more >= 0 {
			n += more
		} else {
			n = len(rest)
		}
		c := chunk{grid: g, slot: slots}
		c.text, rest = rest[:n], rest[n:]
		chunks = append(chunks, c)
		// A row takes a byte for each column, however many blank lines there are.
		slots += min(strings.Count(c.text[:n-1], "\n")+1, (n+1)/width)
	}
	return chunks, slots
}

func (r *reader) scanChunk(c *chunk, l layout, plan []treatment, cols []cells) {
	c.marks = make([]marks, l.width)
	s := c.scan()
	for s.next() {
		if c.seen%4096 == 0 {
			c.err = r.ctx.Err()
			if c.err != nil {
				return
			}
		}
		c.seen++
		switch {
		case l.isFiller(s.line, s.fields):
			continue
		case !fits(s.fields, l.width):
			c.err = r.errorAt(s.row, "%w", l.raggedError(s.fields))
			return
		case l.repeatsHeader(s.fields):
			c.repeats++
			continue
		}
		i := c.slot + c.kept
		r.Rows[i] = int32(s.row)
		for j, t := range plan {
			if t == parse && c.marks[j]&sawOther == 0 {
				cols[j].numbers[i] = parsePlain(s.fields[j], &c.marks[j])
			} else if t == gather {
				cols[j].fields[i] = s.fields[j]
			}
		}
		c.kept++
	}
	if s.err != nil {
		c.err = r.errorAt(s.row, "%w", s.err)
	}
}

func parsePlain(field string, seen *marks) float64 {
	v, mark, ok := spelling.Plain(field)
	switch {
	case !ok:
		if !spelling.IsMissing(field) {
			*seen |= sawOther
		}
		return math.NaN()
	case mark == 0:
		if spelling.LosesDigits(field) {
			*seen |= sawOther
		}
		return v
	case mark == '.':
		*seen |= sawPoint
	default:
		*seen |= sawComma
	}
	if *seen&sawProof == 0 && !spelling.MayBeThousands(field) {
		*seen |= sawProof
	}
	return v
}

// inParallel calls do for 0 ≤ k < n, on all processors.
func inParallel(n int, do func(k int)) {
	var next atomic.Int64
	var wg sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		wg.Go(func() {
			for k := int(next.Add(1)) - 1; k < n; k = int(next.Add(1)) - 1 {
				do(k)
			}
		})
	}
	wg.Wait()
}
