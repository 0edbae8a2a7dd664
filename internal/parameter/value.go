package parameter

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/types"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

var scalars = map[types.BasicKind]any{
	types.Bool: false, types.String: "", types.Float32: float32(0), types.Float64: 0.0,
	types.Int: 0, types.Int8: int8(0), types.Int16: int16(0), types.Int32: int32(0), types.Int64: int64(0),
	types.Uint: uint(0), types.Uint8: uint8(0), types.Uint16: uint16(0), types.Uint32: uint32(0), types.Uint64: uint64(0),
}

// mirror returns the run-time type for a scalar, or for slices and maps of them. For any other
// it returns nil.
func mirror(t types.Type) reflect.Type {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return reflect.TypeOf(scalars[t.Kind()])
	case *types.Slice:
		if element := mirror(t.Elem()); element != nil {
			return reflect.SliceOf(element)
		}
	case *types.Map:
		if element := mirror(t.Elem()); element != nil && types.Identical(t.Key(), types.Typ[types.String]) {
			return reflect.MapOf(reflect.TypeFor[string](), element)
		}
	}
	return nil
}

// Unsettable says why no text can set the parameter, or returns nil.
func (p Parameter) Unsettable() error {
	if _, ok := p.Object.(*types.Const); ok {
		return errors.New("it is a constant; declare it with := or var")
	}
	if mirror(p.Type().Underlying()) == nil {
		return fmt.Errorf("its type is %s; declare it as a number, a string, a bool, a time.Duration, or a slice or map of the first three", p.typeName())
	}
	return nil
}

// IsDuration reports whether the parameter is written as in 1m30s.
func (p Parameter) IsDuration() bool { return types.Unalias(p.Type()).String() == "time.Duration" }

// literal returns Go for a value that is given as text. The text is parsed and printed anew, so
// none of it becomes code.
func (p Parameter) literal(text string) (string, error) {
	if err := p.Unsettable(); err != nil {
		return "", err
	}
	t := mirror(p.Type().Underlying())
	zero := reflect.Zero(t)
	var value any
	var want string
	var err error
	switch {
	case p.IsDuration():
		var d time.Duration
		d, err = time.ParseDuration(text)
		if err == nil {
			return fmt.Sprintf("%d // %[1]s", d), nil
		}
		want = "a duration such as 90s or 1h30m"
	case t.Kind() == reflect.String:
		value = text
	case t.Kind() == reflect.Bool:
		value, err = strconv.ParseBool(text)
		want = "true or false"
	case zero.CanInt():
		value, err = strconv.ParseInt(text, 10, t.Bits())
		want = "a whole number"
	case zero.CanUint():
		value, err = strconv.ParseUint(text, 10, t.Bits())
		want = "a whole number, 0 or more"
	case zero.CanFloat():
		var x float64
		x, err = strconv.ParseFloat(text, t.Bits())
		if err == nil {
			return p.float(x, t.Bits()), nil
		}
		want = "a number"
	default:
		value, err = fromJSON(text, t)
		want = "JSON such as " + example(t)
	}
	switch {
	case errors.Is(err, strconv.ErrRange):
		return "", fmt.Errorf("%.40q is out of range for its type, %s", text, p.typeName())
	case err != nil:
		return "", fmt.Errorf("its type is %s, and %.40q is not %s", p.typeName(), text, want)
	case zero.CanUint():
		return fmt.Sprint(value), nil
	}
	return fmt.Sprintf("%#v", value), nil
}

// fromJSON refuses a null, which package json would take for zero.
func fromJSON(text string, t reflect.Type) (any, error) {
	for decoder := json.NewDecoder(strings.NewReader(text)); ; {
		token, err := decoder.Token()
		if err != nil {
			break
		}
		if token == nil {
			return nil, errors.New("null")
		}
	}
	target := reflect.New(t)
	err := json.Unmarshal([]byte(text), target.Interface())
	return target.Elem().Interface(), err
}

func (p Parameter) float(x float64, bits int) string {
	var call string
	switch {
	case math.IsNaN(x):
		call = "math.NaN()"
	case math.IsInf(x, 0):
		call = fmt.Sprintf("math.Inf(%.0f)", math.Copysign(1, x))
	default:
		return strconv.FormatFloat(x, 'g', -1, bits)
	}
	if p.typeName() == "float64" {
		return call
	}
	return p.typeName() + "(" + call + ")"
}

func example(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return fmt.Sprintf("[%s, %[1]s]", example(t.Elem()))
	case reflect.Map:
		return fmt.Sprintf(`{"key": %s}`, example(t.Elem()))
	case reflect.String:
		return `"a"`
	case reflect.Bool:
		return "true"
	}
	return "1"
}
