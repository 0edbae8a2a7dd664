package cell

import (
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
)

// A Linker supplies a program's symbols. Each method returns the name by which
// the program may use one, or panics with a [Refusal].
//
// A program holds values in their erased form: a type that a cell declares is
// replaced by its underlying type, an interface type that a cell writes by any,
// and a struct's fields are named by [FieldName]. Only inside an interface does a
// value have its real type, with its name and methods.
type Linker interface {
	// Type names the erased form of t. Types with one erased form have one name.
	Type(t types.Type) string
	// Const names a value of a basic type.
	Const(v constant.Value, t types.Type) string
	// Zero names a variable that holds the zero value of t.
	Zero(t types.Type) string
	// Global names a variable.
	Global(g *Global) string
	// Renew names a func() that gives a variable new storage, holding the zero value.
	// All code then uses that, while pointers into the old storage stay as they are.
	Renew(g *Global) string
	// Current names a bool variable: whether g still has the function that this
	// program gives it or, if it gives none, the one that it has now.
	Current(g *Global) string
	// Object names a compiled function or variable.
	Object(obj types.Object) string
	// Method names a function that calls recv's method m on its first argument.
	Method(recv types.Type, m *types.Func) string
	// Op names a part of the run-time support, made for the given types.
	Op(op Op, operands ...types.Type) string

	// Place names a line of a cell.
	Place(pos token.Position) string
	// Cursor names the variable in which a function of the program notes the
	// place that it has reached. The title is its name in a traceback.
	Cursor(function, title string) string

	// Refresh takes note that the methods of some types have changed.
	Refresh(changed []*types.Named)
}

// An Op is a part of the run-time support.
type Op string

// These take types, and each is a function of the given form.
const (
	Box        Op = "Box"        // From, To: func(From) To, an interface; "" if assignment does it
	Cast       Op = "Cast"       // From, To: func(From) To, of one layout; "" if conversion does it
	Assert     Op = "Assert"     // From, To: func(From) (To, bool)
	MustAssert Op = "MustAssert" // From, To: func(From) To
	Make       Op = "Make"       // T: func(length, capacity int) T
	Grow       Op = "Grow"       // E: func(length, oldCapacity int), which panics if so many elements would not fit
	Whole      Op = "Whole"      // *[n]E, []E: func(*[n]E) []E
	Bind       Op = "Bind"       // Method, Receiver, F: func(Method, Receiver) F
	Guard      Op = "Guard"      // F: func(F) F, safe to call on a goroutine of a library
	Context    Op = "Context"    // func() context.Context
)

// These take no types. An operand is a pointer to a value that is copied or set.
const (
	Calm         Op = "Calm"         // a bool variable: false when Poll is due
	LastCall     Op = "LastCall"     // a Place variable: the last call of compiled code, to be told if it is fatal
	LastWrite    Op = "LastWrite"    // the same for the last write to a map
	Poll         Op = "Poll"         // func(Place): stops a goroutine that is interrupted or too deep
	Resume       Op = "Resume"       // func(): stops a goroutine that is interrupted, whether or not Poll is due
	Fail         Op = "Fail"         // func(error): stops the cell
	Result       Op = "Result"       // func(...any): sets the cell's result
	Panic        Op = "Panic"        // func(any)
	Fault        Op = "Fault"        // func(message string): panics with a run-time error
	BadIndex     Op = "BadIndex"     // func(index, length int): panics
	CheckSlice   Op = "CheckSlice"   // func(low, high, max, limit int, full, isSlice bool)
	Recover      Op = "Recover"      // func() any
	NewFrame     Op = "NewFrame"     // func() any: an empty list of deferred calls
	Defer        Op = "Defer"        // func(frame, fn any, operands ...any)
	DeferRecover Op = "DeferRecover" // func(frame any): the statement defer recover()
	Try          Op = "Try"          // func(frame any, body func()): runs body, then the deferred calls
	Go           Op = "Go"           // func(fn any, operands ...any)
	Select       Op = "Select"       // func(kinds string, channelsAndOperands ...any) (chosen int, ok bool)
	Clear        Op = "Clear"        // func(any)
	Print        Op = "Print"        // func(line bool, values ...any)
	Min          Op = "Min"          // func(a, b float64) float64
	Max          Op = "Max"          // func(a, b float64) float64
	DecodeRune   Op = "DecodeRune"   // func(s string, at int) (r rune, next int)
)

// The kinds of case in a [Select].
const (
	SendCase    = 's'
	ReceiveCase = 'r'
	DefaultCase = 'd' // last, with no channel or operand
)

// FieldName returns the name of a struct's field i in its erased form. The
// interpreter works through reflection, which can set only exported fields.
func FieldName(s *types.Struct, i int) string {
	if f := s.Field(i); !f.Exported() {
		return fmt.Sprintf("X%d_%s", i, f.Name())
	}
	return s.Field(i).Name()
}
