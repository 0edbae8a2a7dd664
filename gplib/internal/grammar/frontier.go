package grammar

import (
	"cmp"
	"math"
	"slices"
)

// A Fitted is a form at the best parameters found for it.
type Fitted struct {
	Form        Form
	LogEvidence float64
	// Focus lists the columns in which its residuals show most. A refinement sets it.
	Focus []int
}

type entry struct {
	Fitted
	name    string
	score   float64
	sound   bool
	simpler []string // the forms that lack one of its parts
	refined bool
	stages  int  // of its neighbours that have been proposed
	built   bool // its rigid neighbours have been
}

// A Frontier holds the forms fitted so far, and says which to fit next. It
// depends only on the results that it is given, and on their order.
type Frontier struct {
	grammar *Grammar
	rows    int
	breadth int
	entries []*entry          // the best first
	known   map[string]*entry // by name; nil for a form that is only proposed
}

// NewFrontier starts a search of so many rows. When no neighbour improves on the
// leader, it grows up to breadth rivals before it gives up.
func NewFrontier(g *Grammar, rows, breadth int) *Frontier {
	return &Frontier{grammar: g, rows: rows, breadth: breadth, known: map[string]*entry{}}
}

// BIC is −2 log evidence + k log n.
func (fr *Frontier) BIC(f Fitted) float64 {
	return -2*f.LogEvidence + float64(fr.grammar.Params(f.Form))*math.Log(float64(fr.rows))
}

// score is what the search minimises: BIC, with more charges. BIC counts a frequency
// as one parameter, but it is the best of up to m = 4n independent ones in each column,
// and the best of m fits noise with m times the odds of one: hence 2 log m. Places
// overlap more, and count as √n. All this holds for n ≫ k, so it is scaled by n/(n − k).
func (fr *Frontier) score(f Fitted) float64 {
	n := float64(fr.rows)
	k := float64(fr.grammar.Params(f.Form))
	d := float64(len(fr.grammar.Inputs))
	charge := k*math.Log(n) + float64(f.Form.Cycles())*2*math.Log(4*n*d) + float64(f.Form.places())*math.Log(n*d)
	return -2*f.LogEvidence + charge*n/(n-k)
}

// Record takes in a fit. Of two of one form it keeps the sound one, or else the better.
func (fr *Frontier) Record(f Fitted) {
	name := fr.grammar.String(f.Form)
	e := fr.known[name]
	if e == nil {
		e = &entry{name: name}
		fr.entries, fr.known[name] = append(fr.entries, e), e
		for _, simpler := range fr.grammar.neighbours(f.Form, nil, remove, narrow) {
			e.simpler = append(e.simpler, fr.grammar.String(simpler))
		}
	}
	if f.Focus != nil {
		e.Focus = f.Focus
	}
	sound := fr.grammar.sound(f.Form)
	if e.Form == nil || sound && !e.sound || sound == e.sound && f.LogEvidence >= e.LogEvidence {
		e.Form = f.Form
		e.LogEvidence = f.LogEvidence
		e.score = fr.score(f)
		e.sound = sound
	}
	slices.SortStableFunc(fr.entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.score, b.score), cmp.Compare(a.name, b.name))
	})
}

// Ranked returns the leader, and the fits that follow it in BIC. It leaves out one
// with a cycle that a better one does without, and one with a part that gains nothing.
func (fr *Frontier) Ranked() []Fitted {
	const nothing = 0.5 // nats
	var ranked []Fitted
	most := math.MaxInt
	for _, e := range fr.entries {
		cycles := e.Form.Cycles()
		follows := ranked == nil || fr.BIC(e.Fitted) >= fr.BIC(ranked[0])
		if e.sound && follows && cycles <= most && !fr.padded(e, nothing) {
			ranked, most = append(ranked, e.Fitted), cycles
		}
	}
	slices.SortStableFunc(ranked, func(a, b Fitted) int { return cmp.Compare(fr.BIC(a), fr.BIC(b)) })
	return ranked
}

// padded reports whether a better form is e less a part, which gains under so many nats.
func (fr *Frontier) padded(e *entry, nats float64) bool {
	return slices.ContainsFunc(e.simpler, func(name string) bool {
		other := fr.known[name]
		return other != nil && other.sound && other.score < e.score && other.LogEvidence > e.LogEvidence-nats
	})
}

// leader returns the best sound entry. Noise alone is always sound.
func (fr *Frontier) leader() *entry {
	return fr.entries[slices.IndexFunc(fr.entries, func(e *entry) bool { return e.sound })]
}

// Doubted returns a fit that would lead by BIC but for the further charges of its score.
func (fr *Frontier) Doubted() (f Fitted, found bool) {
	f = fr.leader().Fitted
	for _, e := range fr.entries {
		if e.sound && fr.BIC(e.Fitted) < fr.BIC(f) {
			f, found = e.Fitted, true
		}
	}
	return f, found
}

// Bar returns the log evidence that a form needs to take the lead.
func (fr *Frontier) Bar(f Form) float64 {
	return (fr.score(Fitted{Form: f}) - fr.leader().score) / 2
}

// A Round is fits that do not depend on each other.
type Round struct {
	Refine []Form // fitted already, and worth a harder look before they have children
	Parent Form
	Sprout []Form // new, with the values that they inherit from the parent
	// Resume has forms that are the parent less a part. They were fitted before, but
	// the parent may have found better values for what they share.
	Resume []Form
}

// stages are the moves from a form, the cheapest first. Each is a round, so that
// the later ones are spared if a form is overtaken.
var stages = [][]move{{remove, narrow}, {add, multiply}, {exchange}, {change}}

// reach returns how many of the stages a form is worth.
func (fr *Frontier) reach(e *entry) int {
	switch {
	case !e.sound:
		return 1
	case e != fr.leader():
		return len(stages) - 1
	}
	return len(stages)
}

const (
	rivalMargin = 15 // in BIC
	rivalGain   = 2  // the nats that each part of a rival must be worth
	refineAhead = 2  // forms that are refined together
)

// Next returns the next round, or false when nothing promising is left.
func (fr *Frontier) Next() (Round, bool) {
	for {
		var r Round
		parents := fr.parents()
		next := slices.IndexFunc(parents, func(e *entry) bool { return e.stages < fr.reach(e) })
		switch rigid := fr.bestRigid(); {
		case rigid != nil && !rigid.built && rigid.stages < 2 && (next < 0 || parents[next] != rigid):
			if !rigid.refined {
				return Round{Refine: fr.unrefined(rigid)}, true
			}
			rigid.built = true
			r = fr.propose(rigid, Form.rigid, add, multiply)
		case next < 0:
			return r, false
		case parents[next].stages > 0 && !parents[next].refined:
			return Round{Refine: fr.unrefined(parents[next:]...)}, true
		default:
			e := parents[next]
			moves := stages[e.stages]
			e.stages++
			if e.stages == 2 && len(e.Form) <= 2 {
				moves = added(moves, change) // before sums of other terms come to imitate one
			}
			var resume []Form
			if e.stages == 1 {
				resume = fr.simpler(e)
			}
			r = fr.propose(e, func(Form) bool { return true }, moves...)
			r.Resume = resume
		}
		if r.Sprout != nil || r.Resume != nil {
			return r, true
		}
	}
}

// simpler returns the forms that are e less a part, and have had only a first look.
func (fr *Frontier) simpler(e *entry) (forms []Form) {
	seen := map[*entry]bool{nil: true}
	for _, f := range fr.grammar.neighbours(e.Form, nil, remove) {
		if other := fr.known[fr.grammar.String(f)]; !seen[other] && (!other.refined || !other.sound) {
			forms, seen[other] = append(forms, f), true
		}
	}
	return forms
}

func (fr *Frontier) propose(e *entry, accept func(Form) bool, moves ...move) Round {
	r := Round{Parent: e.Form}
	for _, f := range fr.grammar.neighbours(e.Form, e.Focus, moves...) {
		name := fr.grammar.String(f)
		if _, proposed := fr.known[name]; !proposed && accept(f) {
			r.Sprout, fr.known[name] = append(r.Sprout, f), nil
		}
	}
	return r
}

// rigid reports whether a form has no smooth term.
func (f Form) rigid() bool { return !slices.ContainsFunc(f.Terms(), Term.smooth) }

// bestRigid returns the best form of a few cycles and lines alone, or nil. A smooth
// term can pass for several of these at once, and then no single one gains much
// beside it. So this line is grown too, however far behind it is.
func (fr *Frontier) bestRigid() *entry {
	const mostTerms = 3 // with the noise
	i := slices.IndexFunc(fr.entries, func(e *entry) bool { return e.sound && e.Form.rigid() })
	if n := len(fr.entries[i].Form.Terms()); n == 1 || n > mostTerms {
		return nil
	}
	return fr.entries[i]
}

// parents returns the forms worth growing: any unsound ones that are ahead of the
// leader, the leader, and its closest rivals of another structure.
func (fr *Frontier) parents() (parents []*entry) {
	var skeletons []string
	lead := math.Inf(1)
	for _, e := range fr.entries {
		if e.score > lead+rivalMargin || len(skeletons) > fr.breadth {
			break
		}
		switch skeleton := fr.grammar.skeleton(e.Form); {
		case !e.sound && skeletons == nil:
			parents = append(parents, e)
		case e.sound && !slices.Contains(skeletons, skeleton) && !fr.padded(e, rivalGain):
			parents = append(parents, e)
			skeletons = append(skeletons, skeleton)
			lead = min(lead, e.score)
		}
	}
	return parents
}

func (fr *Frontier) unrefined(entries ...*entry) (forms []Form) {
	for _, e := range entries {
		if !e.refined && e.sound && len(forms) < refineAhead {
			forms, e.refined = append(forms, e.Form), true
		}
	}
	return forms
}
