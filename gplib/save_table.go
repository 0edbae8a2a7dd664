package gplib

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gpnb/gpnb/gplib/table"
)

func isCSV(path string) bool { return strings.EqualFold(filepath.Ext(path), ".csv") }

// saveTable writes a result's table, unless that would replace something else, such as the data.
func saveTable(path string, t *table.Table) error {
	if !isCSV(path) {
		return fmt.Errorf("%s: this result is saved as a table; end the name with .csv", path)
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return t.Save(path) // there is nothing to lose, and the write reports a bad path
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	theirs := headerOf(file)
	if err := file.Close(); err != nil {
		return err
	}
	var ours strings.Builder
	if err := t.Head(0).WriteCSV(&ours); err != nil {
		return err
	}
	if theirs != headerOf(strings.NewReader(ours.String())) {
		return fmt.Errorf("%s has other columns than this result, so it is not replaced; choose another name, or delete it first", path)
	}
	return t.Save(path)
}

// headerOf returns the first line of a CSV file, without the quotes and the byte-order mark that a spreadsheet may change.
func headerOf(r io.Reader) string {
	const longest = 1 << 24
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, longest)
	lines.Scan()
	return strings.NewReplacer(`"`, "", "\ufeff", "").Replace(lines.Text())
}

// Save writes [Prediction.Table] to a file whose name ends in .csv. It replaces a file only if
// that has the same columns, so a slip in the name never costs the data.
func (p *Prediction) Save(path string) error { return saveTable(path, p.Table()) }

// Save writes [Backtest.Table] to a .csv file, as [Prediction.Save] does.
func (b *Backtest) Save(path string) error { return saveTable(path, b.Table()) }

// Save writes [Batch.Table] to a .csv file, as [Prediction.Save] does.
func (b *Batch) Save(path string) error { return saveTable(path, b.Table()) }

// Save writes [Chains.Table] to a .csv file, as [Prediction.Save] does.
func (c *Chains) Save(path string) error { return saveTable(path, c.Table()) }

// Save writes [Comparison.Table] to a .csv file, as [Prediction.Save] does.
func (c *Comparison) Save(path string) error { return saveTable(path, c.Table()) }

// Save writes [Components.Table] to a .csv file, as [Prediction.Save] does.
func (c *Components) Save(path string) error { return saveTable(path, c.Table()) }

// Save writes [CrossValidation.Table] to a .csv file, as [Prediction.Save] does.
func (c *CrossValidation) Save(path string) error { return saveTable(path, c.Table()) }

// Save writes [Derivative.Table] to a .csv file, as [Prediction.Save] does.
func (d *Derivative) Save(path string) error { return saveTable(path, d.Table()) }

// Save writes [Effects.Table] to a .csv file, as [Prediction.Save] does.
func (e *Effects) Save(path string) error { return saveTable(path, e.Table()) }

// Save writes [ForecastBacktest.Table] to a .csv file, as [Prediction.Save] does.
func (b *ForecastBacktest) Save(path string) error { return saveTable(path, b.Table()) }

// Save writes [ForecastComponents.Table] to a .csv file, as [Prediction.Save] does.
func (c *ForecastComponents) Save(path string) error { return saveTable(path, c.Table()) }

// Save writes [Gate.Table] to a .csv file, as [Prediction.Save] does.
func (g *Gate) Save(path string) error { return saveTable(path, g.Table()) }

// Save writes [GroupPredictions.Table] to a .csv file, as [Prediction.Save] does.
func (p *GroupPredictions) Save(path string) error { return saveTable(path, p.Table()) }

// Save writes [Integral.Table] to a .csv file, as [Prediction.Save] does.
func (r *Integral) Save(path string) error { return saveTable(path, r.Table()) }

// Save writes [Matrix.Table] to a .csv file, as [Prediction.Save] does.
func (k *Matrix) Save(path string) error { return saveTable(path, k.Table()) }

// Save writes [Ranking.Table] to a .csv file, as [Prediction.Save] does.
func (r *Ranking) Save(path string) error { return saveTable(path, r.Table()) }

// Save writes [Reconstruction.Table] to a .csv file, as [Prediction.Save] does.
func (r *Reconstruction) Save(path string) error { return saveTable(path, r.Table()) }

// Save writes [Relevance.Table] to a .csv file, as [Prediction.Save] does.
func (r *Relevance) Save(path string) error { return saveTable(path, r.Table()) }

// Save writes [Samples.Table] to a .csv file, as [Prediction.Save] does.
func (s *Samples) Save(path string) error { return saveTable(path, s.Table()) }

// Save writes [Score.Table] to a .csv file, as [Prediction.Save] does.
func (s *Score) Save(path string) error { return saveTable(path, s.Table()) }

// Save writes [Semivariogram.Table] to a .csv file, as [Prediction.Save] does.
func (s *Semivariogram) Save(path string) error { return saveTable(path, s.Table()) }

// Save writes [Sobol.Table] to a .csv file, as [Prediction.Save] does.
func (r *Sobol) Save(path string) error { return saveTable(path, r.Table()) }

// Save writes [StandardErrors.Table] to a .csv file, as [Prediction.Save] does.
func (e *StandardErrors) Save(path string) error { return saveTable(path, e.Table()) }

// Save writes [Study.Table] to a .csv file, as [Prediction.Save] does.
func (s *Study) Save(path string) error { return saveTable(path, s.Table()) }

// Save writes [Surface.Table] to a .csv file, as [Prediction.Save] does.
func (s *Surface) Save(path string) error { return saveTable(path, s.Table()) }

// Save writes [Total.Table] to a .csv file, as [Prediction.Save] does.
func (t *Total) Save(path string) error { return saveTable(path, t.Table()) }

// Save writes [ForecastScore.Table] to a .csv file, as [Prediction.Save] does.
func (s *ForecastScore) Save(path string) error { return saveTable(path, s.Table()) }
