// Package figure draws pictures of data. In a notebook it is named fig.
//
// A picture is a list of layers on a pair of axes:
//
//	f := figure.New(
//		figure.Band(xs, lower, upper).Label("95% band"),
//		figure.Line(xs, mean).Label("mean"),
//		figure.Points(x, y).Dark().Label("data"),
//	).XLabel("year").YLabel("ppm")
//	err := f.Save("fit.pdf")
//
// Layers and figures are immutable and safe to share between goroutines: inputs
// are copied, and every method returns a changed copy. Building a figure never
// fails; a mistake, such as slices of different lengths, is reported by
// [Figure.PNG] and [Figure.Save]. The same figure always gives the same bytes.
//
// A NaN or an infinity leaves a gap, and so does a value that is not positive on
// a logarithmic axis. Labels are plain text, in Latin, Greek or Cyrillic letters;
// superscript and subscript digits, as in "CO₂" and "s⁻¹", are set as such.
// Lengths are in CSS pixels, 96 to the inch.
package figure
