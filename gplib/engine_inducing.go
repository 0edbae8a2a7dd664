package gplib

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/gpnb/gpnb/gplib/internal/cov"
	"github.com/gpnb/gpnb/gplib/table"
)

// maxInducing is the most inducing points that a model may have.
const maxInducing = 10_000

// inducing is what the user said about inducing points. At most one field is set.
type inducing struct {
	count  int
	data   any        // points, until the model's columns are known
	points cov.Points // and after
}

func (i inducing) given() bool { return i.count > 0 || i.data != nil || i.points != nil }

// Inducing gives the inducing points through which a sparse or variational
// method sees the data: a whole number of them, to be chosen from the rows, or
// the points themselves, in any form that x may take. More are slower and more
// accurate. [Embed] takes only a number.
func Inducing(countOrPoints any) Option {
	return Option{"Inducing", func(s *settings) error {
		switch v := reflect.ValueOf(countOrPoints); {
		case v.CanInt() && v.Int() >= 1 && v.Int() <= maxInducing:
			s.inducing = inducing{count: int(v.Int())}
		case !v.IsValid() || v.CanInt() || v.CanUint() || v.CanFloat() || v.Kind() == reflect.String:
			return fmt.Errorf("gp.Inducing(%.40s): give an int of at least 1 and at most %d, or a list of points", fmt.Sprint(countOrPoints), maxInducing)
		default:
			s.inducing = inducing{data: countOrPoints}
		}
		return nil
	}}
}

// resolve turns the user's points into the covariance's.
func (i *inducing) resolve(c *cov.Covariance) (err error) {
	if i.data == nil {
		return nil
	}
	if i.points, err = toPoints(c, i.data); err != nil {
		return fmt.Errorf("gp.Inducing: %w", err)
	}
	if i.data = nil; i.points.Len() > maxInducing {
		return fmt.Errorf("gp.Inducing has %d points; the limit is %d", i.points.Len(), maxInducing)
	}
	return nil
}

// An inducingSet is the points that an engine has, and what was asked for.
type inducingSet struct {
	asked inducing
	z     cov.Points
}

func (s *inducingSet) points() *inducingSet { return s }

func (m *Model) inducingSet() (*inducingSet, bool) {
	if e, ok := m.engine.(interface{ points() *inducingSet }); ok {
		return e.points(), true
	}
	return nil, false
}

// InducingPoints returns those of a model that the sparse method fitted, and otherwise nil.
func (m *Model) InducingPoints() *table.Table {
	e, ok := m.inducingSet()
	if !ok {
		return nil
	}
	return tabulate(inputColumns(m.cov.Columns, e.z))
}

// savedInducing is a model's inducing points in a file, and how they came about.
type savedInducing struct {
	Points [][]float64 `json:"points"` // by input
	Given  bool        `json:"given,omitempty"`
	Count  int         `json:"count,omitempty"` // that was asked for
}

func (m *Model) saveInducing() *savedInducing {
	e, ok := m.inducingSet()
	if !ok {
		return nil
	}
	return &savedInducing{e.z, e.asked.points != nil, e.asked.count}
}

// loadInducing completes a sparse engine.
func (m *Model) loadInducing(s *savedInducing) error {
	e, ok := m.inducingSet()
	if !ok {
		return nil
	}
	if s == nil || len(s.Points) != len(m.data.x) || s.Count < 0 || s.Count > maxInducing {
		return damaged("its inducing points are missing")
	}
	for j, values := range s.Points {
		levels := m.cov.Columns[j].Levels
		notLevel := func(v float64) bool { return v < 0 || v >= float64(len(levels)) }
		if len(values) == 0 || len(values) > maxInducing || len(values) != len(s.Points[0]) || levels != nil && slices.ContainsFunc(values, notLevel) {
			return damaged("its inducing points do not agree")
		}
	}
	if e.z, e.asked.count = s.Points, s.Count; s.Given {
		e.asked.points = e.z
	}
	m.settings.inducing = e.asked
	return reserveInducing(e.z.Len())
}
