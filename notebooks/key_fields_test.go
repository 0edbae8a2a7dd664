//go:build !race

package notebooks

import (
	"os"
	"strings"
)

// The answer keys of the notebooks that do one job from a file. The true values
// are those of the simulators in gplib/datasets.

var salesKey = key{
	claims: func(s *student) {
		s.finds(`f.Total().Mean`, 2650, 2670)
		s.finds(`(f.Total().Upper - f.Total().Lower) / 2`, 170, 190)
		s.finds(`f.Components().Parts[1].Median[5]`, 90, 110)
		s.finds(`past.MAE / past.NaiveMAE`, 0.45, 0.55)
		s.finds(`past.Coverage`, 0.92, 0.98)
	},
	answers: []answer{
		{`true 25%`, func(s *student) {
			s.run(`offer := f.Model().Coefficients().Tail(1)`)
			s.finds(`math.Exp(offer.Col("lower").Floats()[0])`, 1.2, 1.25)
			s.finds(`math.Exp(offer.Col("upper").Floats()[0])`, 1.25, 1.3)
		}},
		{"from `date` alone", func(s *student) {
			s.run(`informed := f`)
			s.edit("model", `Select("date", "offer")`, `Select("date")`)
			s.finds(`(f.Upper[0] - f.Lower[0]) / (informed.Upper[0] - informed.Lower[0])`, 1.4, inf)
			s.sees(`f.Times[2]`, "2024-07-31")
			s.finds(`f.Median[2] / informed.Median[2]`, 0.75, 0.9)
		}},
	},
}

var mapKey = key{
	claims: func(s *student) {
		s.run(summaryReaders)
		s.holds(`holds(m, "0.l", 200) && holds(m, "0.sf", 0.45) && holds(m, "1.sn", 0.12)`)
		s.holds(`coefficient(m, 0, "lower") < 6.2 && 6.2 < coefficient(m, 0, "upper")`)
		s.holds(`coefficient(m, 1, "lower") < -0.09 && -0.09 < coefficient(m, 1, "upper")`)
		s.finds(`blocks.Coverage`, 0.92, 0.98)
	},
	answers: []answer{
		{"Leave out `gp.Mean`", func(s *student) {
			s.run(`whole := m`)
			s.edit("model", ` gp.Mean("sqrt(river)"),`, "")
			s.finds(`m.CrossValidate(gp.Blocks()).RMSE / blocks.RMSE`, 1.1, inf)
		}},
		{"Leave out `gp.Transform`", func(s *student) {
			s.edit("model", `, gp.Transform("log")`, "")
			s.rerun("answer")
			s.finds(`p.Table().Filter(func(r table.Row) bool { return r.Float("lower") < 0 }).Len()`, 100, inf)
			s.run(`gp.Compare(whole, m)`)
			s.finds(`whole.LogEvidence() - m.LogEvidence()`, 20, inf)
		}},
	},
}

var trialKey = key{
	claims: func(s *student) {
		s.run(summaryReaders)
		s.sees(`visits.Summarize("count", "patient").Filter(func(r table.Row) bool { return r.Float("count") < 7 }).Col("patient").Strings()`, "[P11 P15]")
		s.finds(`coefficient(m, 3, "estimate")`, -1.15, -1.05)
		s.finds(`coefficient(m, 3, "lower")`, -1.55, -1.45)
		s.finds(`coefficient(m, 3, "upper")`, -0.65, -0.55)
		s.finds(`coefficient(m, 2, "estimate") / coefficient(m, 2, "sd")`, -2, 2)
		s.finds(`m.LeaveOneOut().Coverage`, 0.92, 0.98)
	},
	answers: []answer{
		{`"iid[patient] + noise"`, func(s *student) {
			s.run(`slopes := m`)
			s.edit("model", " + linear[week](c=0)*iid[patient]", "")
			s.finds(`coefficient(m, 3, "sd") / coefficient(slopes, 3, "sd")`, 0.5, 0.8)
			s.holds(`gp.Compare(m, slopes).Models[0] == slopes`)
		}},
		{`[]string{"P13", "new"}`, func(s *student) {
			s.run(`p := m.Predict([]any{[]string{"P13", "new"}, []string{"drug", "drug"}, []float64{12, 12}})`)
			s.finds(`p.SD[1] / p.SD[0]`, 2, inf)
		}},
	},
}

var planetKey = key{
	claims: func(s *student) {
		s.run(summaryReaders)
		s.finds(`m.Param("mean.P")`, 4.345, 4.355)
		s.finds(`m.Param("mean.K")`, 4.95, 5.05)
		s.finds(`(interval(m, "mean.K")[1] - interval(m, "mean.K")[0]) / 2`, 0.3, 1)
		s.holds(`holds(m, "mean.P", 4.35) && holds(m, "mean.K", 5) && holds(m, "1.p", 19)`)
		s.run(`ranked := gp.Compare(m, alone)`)
		s.holds(`ranked.Models[0] == m`)
		s.finds(`ranked.BIC[1] - ranked.BIC[0]`, 20, inf)
	},
	answers: []answer{
		{`"noise[instrument]"`, func(s *student) {
			s.run(`spotted := m; width := func(m *gp.Model) float64 { return interval(m, "mean.K")[1] - interval(m, "mean.K")[0] }`)
			s.edit("model", "se*periodic(p in [10,40]) + ", "")
			s.finds(`width(m) / width(spotted)`, 1.5, inf)
			s.finds(`m.Param("0.sn[north]") / spotted.Param("2.sn[north]")`, 3, inf)
		}},
		{`e in [0,0.8], w`, func(s *student) {
			s.edit("model", "tc, 0, 0)", "tc, e, w)", `10], tc"`, `10], tc, e in [0,0.8], w"`)
			s.finds(`m.Param("mean.e")`, 0, 0.2)
			s.finds(`gp.Compare(m).BIC[0] - gp.Compare(spotted).BIC[0]`, 2, inf)
		}},
	},
}

var experimentKey = key{
	claims: func(s *student) {
		s.finds(`done.Len()`, 18, 18)
		s.finds(`len(next.Settings)`, 4, 4)
		s.finds(`hidden.RMSE / done.Summarize("sd(yield)").Col("sd yield").Floats()[0]`, 0, 0.33)
		s.finds(`hidden.Coverage`, 0.88, 1)
	},
	answers: []answer{
		{`purity of 98`, func(s *student) {
			s.edit("model", ">= 95", ">= 98")
			s.finds(`study.Value`, 70.7, 70.7)
		}},
		{`a yield of 85.2, a cost of 58.2 and a purity of 94.8`, func(s *student) {
			const path = "gpnb-data/simulated-reactor.csv"
			sheet, err := os.ReadFile(path)
			if err != nil {
				s.t.Fatal(err)
			}
			filled := strings.Replace(string(sheet), "\n20,102,48,ethanol,,,", "\n20,102,48,ethanol,85.2,58.2,94.8", 1)
			if err := os.WriteFile(path, []byte(filled), 0o666); err != nil {
				s.t.Fatal(err)
			}
			s.rerun("read", "model", "check")
			s.finds(`done.Len()`, 19, 19)
			s.finds(`study.Value`, 79.3, 79.3)
		}},
	},
}
