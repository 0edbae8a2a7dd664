package machine

import (
	"fmt"
	"strconv"
	"strings"
	"unsafe"
)

// CellName returns the name that starts the positions in a cell.
func CellName(count int) string { return fmt.Sprintf("In[%d]", count) }

// A Place is a line of a cell.
type Place struct {
	Cell string
	Line int
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.Cell, p.Line) }

// A placeID is a Place in one word, so that goroutines can share a cursor without a lock.
type placeID struct{ Bits uint64 }

func (p Place) id() placeID {
	count, _ := strconv.Atoi(strings.Trim(p.Cell, "In[]")) // the library's code has no name, and no line
	return placeID{uint64(count)<<32 | uint64(p.Line)}
}

func (id placeID) place() Place { return Place{CellName(int(id.Bits >> 32)), int(uint32(id.Bits))} }

// lastPlaces are where any goroutine last did what can be fatal.
type lastPlaces struct{ call, mapWrite *placeID }

// placesIn keeps the last places in notes, unless that is nil.
func placesIn(notes []byte) lastPlaces {
	if notes == nil {
		return lastPlaces{newCursor(), newCursor()}
	}
	words := (*[2]placeID)(unsafe.Pointer((*[16]byte)(notes)))
	return lastPlaces{&words[0], &words[1]}
}

// LastPlaces reads the notes of a machine, whose process may have died. It returns
// the last line known to have run, which is that of the last call of compiled code
// or a later one, and the line of the last write to a map. An unknown line is 0.
func LastPlaces(notes []byte) (call, mapWrite Place) {
	last := placesIn(notes)
	return last.call.place(), last.mapWrite.place()
}
