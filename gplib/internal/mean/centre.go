package mean

import "fmt"

var centre = Kind{
	Name:    "centre",
	Aliases: []string{"center"},
	Doc:     "the constant that suits y, taken as known",
	Settle:  func(d Data) State { return State{Constant: d.Centre} },
	Follows: true,
	Describe: func(s State, centre string) string {
		if centre == "" {
			return "zero"
		}
		return fmt.Sprintf("%.6g, %s", s.Constant, centre)
	},
}
