package phrase

import (
	"fmt"
	"math"
)

// Percent writes a share, as in "95%".
func Percent(share float64) string { return fmt.Sprintf("%.4g%%", 100*share) }

// ToError writes a value down to the second digit of its sd.
func ToError(value, sd float64) string {
	size := max(math.Abs(value), sd)
	if size == 0 {
		return "0"
	}
	first := math.Floor(math.Log10(size))
	last := max(first-14, math.Floor(math.Log10(sd))-1)
	if first < -4 || first > 8 {
		return fmt.Sprintf("%.*e", int(first-last), value)
	}
	return fmt.Sprintf("%.*f", int(max(0, -last)), value)
}

// PlusMinus writes a value with its sd, as in "3.14 ± 0.12".
func PlusMinus(value, sd float64) string { return ToError(value, sd) + " ± " + ToError(sd, sd) }

// Bytes writes an amount of memory, as in "1.5 GB".
func Bytes(bytes float64) string {
	switch {
	case bytes >= 1e12:
		return fmt.Sprintf("%.1f TB", bytes/1e12)
	case bytes >= 1e10:
		return fmt.Sprintf("%.0f GB", bytes/1e9)
	case bytes >= 1e9:
		return fmt.Sprintf("%.1f GB", bytes/1e9)
	}
	return fmt.Sprintf("%.0f MB", bytes/1e6)
}
