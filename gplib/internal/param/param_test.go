package param

import "testing"

func TestEveryRoleHasItsRow(t *testing.T) {
	s := Scales{
		Min: 10, Max: 110, Span: 100, Quantile: func(p float64) float64 { return 10 + 100*p },
		Mean: 60, Square: 4400, Short: 1.5, Long: 100, Nyquist: 0.5, TopFrequency: 0.5,
	}
	for role := range Setting {
		p := New("a", role)
		typical := p.Typical(s)
		limits := New("", role).Limits(s, typical)
		lo, hi := p.SliderEnds(s, typical, typical)
		for _, v := range append(role.Starts(s), typical) {
			if !(limits.Lo < v && v < limits.Hi) {
				t.Errorf("role %d starts at %v, outside %+v", role, v, limits)
			}
		}
		if !(lo < typical && typical < hi) || role.Positive() != (limits.Unit == 0) {
			t.Errorf("role %d is typically %v, on a slider from %v to %v, within %+v", role, typical, lo, hi, limits)
		}
	}
}

func TestAppendedParametersLeadThemselves(t *testing.T) {
	tied := []Param{New("0.l", Length), New("1.l", Length)}
	all := Append(tied, NewShape("lik.df", 4, 1, 100))
	if all[1].Leader != 0 || all[2].Leader != 2 || all[2].String() != "lik.df" {
		t.Errorf("got %+v", all)
	}
}
