package widget

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Slider chooses a number from Min to Max.
type Slider struct {
	Label           string
	Value, Min, Max float64
	Log             bool
	// Stops, if set, are the only values that it takes, in rising order. Value is one of them.
	Stops []Stop
}

// A Stop is a value with a name, such as a date.
type Stop struct {
	Value float64
	Label string
}

// A front end would typeset a label's formulas.
var withoutMath = strings.NewReplacer("$", "＄", `\`, "＼")

// model returns the slider's class and attributes.
func (s Slider) model() (string, state) {
	attributes := s.position()
	attributes["description"], attributes["continuous_update"] = withoutMath.Replace(s.Label), true
	if s.Stops != nil {
		var labels []string
		for _, stop := range s.Stops {
			labels = append(labels, stop.Label)
		}
		attributes["_options_labels"] = labels
		return "SelectionSlider", attributes
	}
	// With a step, the start and any value that is typed would be rounded to it.
	attributes["step"] = nil
	if s.Log {
		attributes["base"], attributes["min"], attributes["max"] = 10, math.Log10(s.Min), math.Log10(s.Max)
		attributes["readout_format"] = ".4g"
		return "FloatLogSlider", attributes
	}
	shared := math.Log10(max(math.Abs(s.Min), math.Abs(s.Max)) / (s.Max - s.Min)) // the digits that never change
	attributes["min"], attributes["max"] = s.Min, s.Max
	attributes["readout_format"] = fmt.Sprintf(".%dg", 4+max(0, int(shared)))
	return "FloatSlider", attributes
}

// position returns the attribute that holds the slider's value.
func (s Slider) position() state {
	if s.Stops != nil {
		return state{"index": slices.IndexFunc(s.Stops, func(stop Stop) bool { return stop.Value == s.Value })}
	}
	return state{"value": s.Value}
}

// read returns the value that an attribute from the front end means, if it means one.
func (s Slider) read(name string, number float64) (value float64, ok bool) {
	if s.Stops != nil {
		if name != "index" || !(number >= 0 && number < float64(len(s.Stops))) {
			return 0, false
		}
		return s.Stops[int(number)].Value, true
	}
	value = max(s.Min, min(s.Max, number))
	return value, name == "value" && s.same(value, number)
}

// same allows for the rounding that a value suffers on its way to a handle and back.
func (s Slider) same(a, b float64) bool {
	const tolerance = 1e-9
	if s.Log {
		return math.Abs(a-b) <= tolerance*a
	}
	return math.Abs(a-b) <= tolerance*(s.Max-s.Min)
}
