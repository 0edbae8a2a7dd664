package read

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gpnb/gpnb/gplib/internal/lookup"
	"github.com/gpnb/gpnb/gplib/internal/phrase"
	"github.com/gpnb/gpnb/gplib/table/internal/spelling"
)

// readRows finds the table in a source, and reads it.
func (r *reader) readRows(src source) error {
	l, err := r.findLayout(src)
	if err != nil {
		return err
	}
	names := r.nameColumns(l.header, l.width)
	told, err := r.toldSorts(names)
	if err != nil {
		return err
	}
	cols, err := l.body.columns(r, l, told)
	if err != nil {
		return err
	}
	if len(r.Rows) == 0 {
		return r.noRows("there are no rows of data below the header")
	}
	r.typeColumns(src.separator(), names, told, cols)
	return r.finish(l.header)
}

// readRecords reads columns that their format has named. Unless r.Rows is set, their rows count from 1.
func (r *reader) readRecords(header []string, cols []cells) error {
	if r.Header != nil && *r.Header != 1 {
		return r.errorf("this format names its own columns; leave out gp.Header or --header")
	}
	if len(cols) == 0 || r.Skip >= cols[0].len()-r.SkipLast {
		return r.noData()
	}
	n := cols[0].len()
	for i := len(r.Rows); i < n; i++ {
		r.Rows = append(r.Rows, int32(i+1))
	}
	r.Rows = r.Rows[r.Skip : n-r.SkipLast]
	for j, c := range cols {
		cols[j] = c.rows(r.Skip, n-r.SkipLast)
	}
	names := r.nameColumns(header, len(header))
	told, err := r.toldSorts(names)
	if err != nil {
		return err
	}
	r.typeColumns(',', names, told, cols)
	return r.finish(header)
}

func (r *reader) finish(header []string) error {
	if err := cmp.Or(r.ctx.Err(), r.assignRoles(header)); err != nil {
		return err
	}
	for _, pair := range r.JoinTime {
		if err := r.joinTime(pair); err != nil {
			return err
		}
	}
	return nil
}

// nameColumns gives each column a tidy name of its own.
func (r *reader) nameColumns(header []string, width int) []string {
	names := make([]string, width)
	taken := make(map[string]bool, width)
	for j := range header {
		names[j] = strings.Join(strings.Fields(spelling.Label(header[j])), " ")
		taken[names[j]] = true
	}
	var renamed []string
	uses := make(map[string]int, width)
	for j, name := range names {
		given := name != ""
		if !given {
			name = "V" + strconv.Itoa(j+1)
			if j == 0 && header != nil {
				name = "index"
			}
		}
		uses[name]++
		names[j] = name
		if given && uses[name] == 1 {
			continue
		}
		for taken[names[j]] {
			uses[name] = max(uses[name], 2)
			names[j] = name + "_" + strconv.Itoa(uses[name])
			if taken[names[j]] {
				uses[name]++
			}
		}
		taken[names[j]] = true
		if given {
			renamed = append(renamed, names[j])
		} else {
			uses[name] = 0 // a later column may have been given this name
		}
	}
	if renamed != nil {
		r.notef("columns that repeat a name were named %s", phrase.List(renamed))
	}
	return names
}

// find returns the index of a column that an option names, or -1 if it may be absent and is.
func (r *reader) find(name string, names []string) (int, error) {
	j, err := lookup.Find("column", name, names)
	switch {
	case err == nil:
		return j, nil
	case r.WherePresent:
		return -1, nil
	}
	return -1, r.errorf("%w", err)
}

// toldSorts returns what the options say each column holds; blank where they are silent.
func (r *reader) toldSorts(names []string) ([]sort, error) {
	told := make([]sort, len(names))
	tell := func(s sort, columns ...string) error {
		for _, name := range columns {
			j, err := r.find(name, names)
			switch {
			case err != nil:
				return err
			case j < 0:
			case told[j] != blank && told[j] != s:
				return r.errorf("the options ask for column %s in two ways; name it in one of "+
					"gp.AsText, gp.AsNumber and gp.JoinTime (--text, --number and --join-time)", phrase.Quote(names[j]))
			default:
				told[j] = s
			}
		}
		return nil
	}
	err := cmp.Or(tell(word, r.AsText...), tell(number, r.AsNumber...))
	for _, pair := range r.JoinTime {
		err = cmp.Or(err, tell(date, pair[0]), tell(number, pair[1]))
	}
	return told, err
}

// joinTime adds a column of times of day to one of dates, and drops it.
func (r *reader) joinTime(pair [2]string) error {
	names := make([]string, len(r.Columns))
	for j, c := range r.Columns {
		names[j] = c.Name
	}
	d, dateErr := r.find(pair[0], names)
	k, clockErr := r.find(pair[1], names)
	if d < 0 || k < 0 {
		return cmp.Or(dateErr, clockErr)
	}
	dates, clock := r.Columns[d], r.Columns[k]
	if dates.Micros == nil {
		return r.errorf("column %s holds no dates; give gp.JoinTime or --join-time the dates, then the times of day",
			phrase.Quote(dates.Name))
	}
	for i, days := range clock.Numbers {
		switch {
		case clock.Texts != nil && clock.Texts[i] != "", days < 0, days > 1:
			return r.errorAt(int(r.Rows[i]), "column %s holds no time of day; write it as 08:30", phrase.Quote(clock.Name))
		case math.IsNaN(days):
			dates.Micros[i] = NoTime
		case dates.Micros[i] != NoTime:
			dates.Micros[i] += int64(math.Round(days * microsPerDay))
		}
	}
	r.Columns = slices.Delete(r.Columns, k, k+1)
	return nil
}

// assignRoles drops the empty columns that have no name, and marks those that
// are not data.
func (r *reader) assignRoles(header []string) error {
	var kept []Column
	var empty []string
	for j, c := range r.Columns {
		named := header != nil && header[j] != ""
		switch {
		case c.isEmpty() && !named:
			continue
		case c.isEmpty():
			c.Role, empty = Empty, append(empty, c.Name)
		case header != nil && !named && kept == nil, isIndexName(c.Name):
			c.Role = RowNames
			if c.Micros != nil || slices.ContainsFunc(c.Numbers, func(v float64) bool { return v != math.Trunc(v) }) {
				r.notef("column %s holds row names, so it is used only when asked for by name", phrase.Quote(c.Name))
			}
		}
		kept = append(kept, c)
	}
	r.Columns = kept
	if len(kept) == 0 {
		return r.noRows("there is no data in it")
	}
	if empty != nil {
		r.notef("there are no values under %s", phrase.List(empty))
	}
	return nil
}

// isIndexName knows what pandas, Arrow and readr call row names that they have read back.
func isIndexName(name string) bool {
	return strings.HasPrefix(name, "Unnamed: 0") || strings.HasPrefix(name, "__index_level_") || name == "...1" || name == "rownames"
}

func (c Column) isEmpty() bool {
	return !slices.ContainsFunc(c.Numbers, func(v float64) bool { return !math.IsNaN(v) }) &&
		!slices.ContainsFunc(c.Micros, func(t int64) bool { return t != NoTime }) &&
		!slices.ContainsFunc(c.Texts, func(s string) bool { return s != "" })
}

// hasWord reports whether a column's name has one of the words in it.
func hasWord(name string, words ...string) bool {
	own := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(own, func(w string) bool { return slices.Contains(words, w) })
}
