package generic

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"testing"
)

type (
	list  = []float64
	table = map[int]float64
)

// twins pairs each function with the standard library's, as functions of one type.
var twins = map[string][2]any{
	"Less":    {CmpLess[float64], cmp.Less[float64]},
	"Compare": {CmpCompare[float64], cmp.Compare[float64]},
	"Or":      {CmpOr[float64], cmp.Or[float64]},

	"All":              {SlicesAll[list], slices.All[list]},
	"AppendSeq":        {SlicesAppendSeq[list], slices.AppendSeq[list]},
	"Backward":         {SlicesBackward[list], slices.Backward[list]},
	"BinarySearch":     {SlicesBinarySearch[list], slices.BinarySearch[list]},
	"Chunk":            {SlicesChunk[list], slices.Chunk[list]},
	"Clip":             {SlicesClip[list], slices.Clip[list]},
	"Clone":            {SlicesClone[list], slices.Clone[list]},
	"Compact":          {SlicesCompact[list], slices.Compact[list]},
	"CompactFunc":      {SlicesCompactFunc[list], slices.CompactFunc[list]},
	"CompareSlices":    {SlicesCompare[list], slices.Compare[list]},
	"Concat":           {SlicesConcat[list], slices.Concat[list]},
	"Contains":         {SlicesContains[list], slices.Contains[list]},
	"ContainsFunc":     {SlicesContainsFunc[list], slices.ContainsFunc[list]},
	"Delete":           {SlicesDelete[list], slices.Delete[list]},
	"DeleteFunc":       {SlicesDeleteFunc[list], slices.DeleteFunc[list]},
	"Equal":            {SlicesEqual[list], slices.Equal[list]},
	"EqualFunc":        {SlicesEqualFunc[list, list], slices.EqualFunc[list, list]},
	"Grow":             {SlicesGrow[list], slices.Grow[list]},
	"Insert":           {SlicesInsert[list], slices.Insert[list]},
	"IsSorted":         {SlicesIsSorted[list], slices.IsSorted[list]},
	"Max":              {SlicesMax[list], slices.Max[list]},
	"MaxFunc":          {SlicesMaxFunc[list], slices.MaxFunc[list]},
	"Min":              {SlicesMin[list], slices.Min[list]},
	"MinFunc":          {SlicesMinFunc[list], slices.MinFunc[list]},
	"Repeat":           {SlicesRepeat[list], slices.Repeat[list]},
	"Replace":          {SlicesReplace[list], slices.Replace[list]},
	"Reverse":          {SlicesReverse[list], slices.Reverse[list]},
	"Sort":             {SlicesSort[[]float32], slices.Sort[[]float32]},
	"Sorted":           {SlicesSorted[float64], slices.Sorted[float64]},
	"SortedFunc":       {SlicesSortedFunc[float64], slices.SortedFunc[float64]},
	"SortedStableFunc": {SlicesSortedStableFunc[float64], slices.SortedStableFunc[float64]},
	"Values":           {SlicesValues[list], slices.Values[list]},

	"CloneMap":  {MapsClone[table], maps.Clone[table]},
	"Copy":      {MapsCopy[table, table], maps.Copy[table, table]},
	"DeleteMap": {MapsDeleteFunc[table], maps.DeleteFunc[table]},
	"EqualMaps": {MapsEqual[table, table], maps.Equal[table, table]},
}

// argument makes a random value. Few distinct numbers give ties, and NaN is among them.
func argument(r *rand.Rand, t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	switch t.Kind() {
	case reflect.Int:
		v.SetInt(r.Int64N(6) - 1)
	case reflect.Float32, reflect.Float64:
		v.SetFloat([]float64{0, 1, 1.25, 1.5, 2, 3, math.NaN()}[r.IntN(7)])
	case reflect.Slice:
		if n := []int{-1, 0, 1, 3, 4, 40}[r.IntN(6)]; n >= 0 {
			v.Set(reflect.MakeSlice(t, n, n+r.IntN(3)))
			for i := range n {
				v.Index(i).Set(argument(r, t.Elem()))
			}
		}
	case reflect.Map:
		for range r.IntN(3) {
			if v.IsNil() {
				v.Set(reflect.MakeMap(t))
			}
			v.SetMapIndex(argument(r, t.Key()), argument(r, t.Elem()))
		}
	case reflect.Func:
		for _, f := range []any{
			slices.Values(argument(r, reflect.TypeFor[list]()).Interface().(list)),
			func(a, b float64) int { return cmp.Compare(math.Floor(a), math.Floor(b)) },
			func(a, b float64) bool { return a < b },
			func(a float64) bool { return a > 1 },
			func(k int, _ float64) bool { return k > 1 },
		} {
			if reflect.TypeOf(f) == t {
				v.Set(reflect.ValueOf(f))
			}
		}
	}
	return v
}

// outcome describes a call: its results and what it leaves of its arguments, or that it panics.
func outcome(fn reflect.Value, seed uint64) (text string) {
	defer func() {
		if recover() != nil {
			text = "panic"
		}
	}()
	r := rand.New(rand.NewPCG(seed, 0))
	var args []reflect.Value
	for t := range fn.Type().Ins() {
		args = append(args, argument(r, t))
	}
	call := fn.Call
	if fn.Type().IsVariadic() {
		call = fn.CallSlice
	}
	for i, v := range slices.Concat(call(args), args) {
		switch {
		case v.Kind() != reflect.Func:
			text += fmt.Sprintf("%#v ", v)
		case i == 0 && v.Type().CanSeq():
			for e := range v.Seq() {
				text += fmt.Sprint(e, " ")
			}
		case i == 0 && v.Type().CanSeq2():
			for k, e := range v.Seq2() {
				text += fmt.Sprint(k, e, " ")
			}
		}
	}
	return text
}

func TestLikeTheStandardLibrary(t *testing.T) {
	for name, pair := range twins {
		returned := false
		for seed := range uint64(300) {
			got, want := outcome(reflect.ValueOf(pair[0]), seed), outcome(reflect.ValueOf(pair[1]), seed)
			if returned = returned || want != "panic"; got != want {
				t.Errorf("%s, seed %d:\n got %s\nwant %s", name, seed, got, want)
				break
			}
		}
		if !returned {
			t.Errorf("%s always panics", name)
		}
	}
}

func TestMapIterators(t *testing.T) {
	m := map[string]int{"a": 1, "b": 2}
	got := fmt.Sprint(SlicesSorted(MapsKeys(m)), SlicesSorted(MapsValues(m)), MapsCollect(MapsAll(m)))
	if got != "[a b] [1 2] map[a:1 b:2]" {
		t.Error(got)
	}
}

func TestPull(t *testing.T) {
	trace := func(pull func(iter.Seq2[int, int]) (func() (int, int, bool), func()), stopAfter int) (log string) {
		defer func() { log += fmt.Sprint(recover()) }()
		next, stop := pull(func(yield func(int, int) bool) {
			defer func() { log += "ended " }()
			if yield(1, 2) && yield(3, 4) && stopAfter > 3 {
				panic("boom")
			}
		})
		for i := range 5 {
			if i == stopAfter {
				stop()
			}
			k, v, ok := next()
			log += fmt.Sprint(k, v, ok, " ")
		}
		return log
	}
	for stopAfter := range 5 {
		if got, want := trace(IterPull2, stopAfter), trace(iter.Pull2, stopAfter); got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestSingles(t *testing.T) {
	calls := 0
	once, pair := SyncOnceValue(func() int { calls++; return calls }), SyncOnceValues(sync.OnceValues(func() (int, int) { return 1, 2 }))
	_, second := pair()
	pathErr, found := ErrorsAsType[*fs.PathError](errors.Join(&fs.PathError{Op: "open"}))
	n, isInt := ReflectTypeAssert[int](reflect.ValueOf(3))
	got := fmt.Sprintln(once(), once(), second, pathErr.Op, found, ReflectTypeFor[error](), n, isInt, RandN(int8(1)))
	if got != "1 1 2 open true error 3 true 0\n" {
		t.Error(got)
	}
}
