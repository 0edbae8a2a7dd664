package read

import "github.com/gpnb/gpnb/gplib/internal/phrase"

// The limits, which docs/reference/data.md states.
const (
	maxBytes   = min(4<<30, int64(^uint(0)>>2))
	maxColumns = 100_000
	MaxCells   = 250_000_000

	// A packed file may always unpack to freeUnpacked bytes, and beyond that
	// to maxRatio times its size. Real data packs by a factor of 3 to 30.
	freeUnpacked = 128 << 20
	maxRatio     = 100
)

// allowance returns how many bytes the file may unpack to.
func (r *reader) allowance() int64 {
	return min(maxBytes, max(freeUnpacked, maxRatio*int64(r.stored)))
}

func (r *reader) tooLarge() error {
	return r.errorf("the file is larger than the limit of %d GiB; save fewer rows or columns", maxBytes>>30)
}

func (r *reader) unpacksTooFar() error {
	return r.errorf("it unpacks to more than %s MiB, the limit for a file of its size; save it as plain CSV, of at most %d GiB",
		phrase.Int(int(r.allowance()>>20)), maxBytes>>30)
}

func (r *reader) checkShape(rows, columns int) error {
	if columns > maxColumns {
		return r.errorf("it has more than the limit of %s columns; save fewer, with one observation in each row", phrase.Int(maxColumns))
	}
	if columns > 0 && rows > MaxCells/columns {
		return r.errorf("%s of %s exceed the limit of %s cells; save fewer rows or columns",
			phrase.Count(rows, "row"), phrase.Count(columns, "column"), phrase.Int(MaxCells))
	}
	return nil
}
