package exact

import "math"

// Sequential returns the log density of each row given the rows before it. The
// sum of the first k is the log evidence of the first k rows alone.
func (p *Posterior) Sequential() []float64 {
	logs := p.Whitened()
	for i, z := range logs {
		logs[i] = -(z*z+math.Log(2*math.Pi))/2 - math.Log(p.l.At(i, i))
	}
	return logs
}
