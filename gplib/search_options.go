package gplib

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gpnb/gpnb/gplib/internal/grammar"
)

type searchSettings struct {
	bases     []string // nil for the default
	timeLimit time.Duration
}

// Bases chooses the terms from which Search builds, such as gp.Bases("se", "periodic").
// The default is all of const, linear, se, matern52, matern32, matern12, rq, periodic,
// group and changepoint; cosine may be chosen too. Every candidate has noise.
func Bases(terms ...string) Option {
	words := strings.FieldsFunc(strings.ToLower(strings.Join(terms, ",")), func(r rune) bool { return r == ',' || r == ' ' })
	return Option{"Bases", func(s *settings) error {
		s.search.bases = nil
		for _, word := range words {
			if word == "noise" || word == "white" {
				continue
			}
			if word == "rbf" {
				word = "se"
			}
			if err := choose(&word, "base term", word, grammar.Bases()...); err != nil {
				return err
			}
			s.search.bases = append(s.search.bases, word)
		}
		if s.search.bases == nil {
			return errors.New(`gp.Bases needs a term other than noise, as in gp.Bases("se", "periodic")`)
		}
		return nil
	}}
}

// TimeLimit ends a Search after about so long, such as 30*time.Second. If it does
// end one, the ranking depends on the speed of the machine.
func TimeLimit(limit time.Duration) Option {
	return Option{"TimeLimit", func(s *settings) error {
		if s.search.timeLimit = limit; limit < time.Millisecond {
			return fmt.Errorf("gp.TimeLimit(%v): give at least a millisecond, with its unit, as in 30*time.Second", limit)
		}
		return nil
	}}
}
