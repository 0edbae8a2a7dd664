//go:build !race

package notebooks

// The answer keys of the tour and the tutorials. Backquoted text is Go, run as a cell.

var tourKey = key{
	claims: func(s *student) {
		s.finds(`seasonal.Param("2.p")`, 0.99, 1.01)
		s.finds(`m.Predict(1.5).SD[0] / m.Predict(-0.5).SD[0]`, 3, inf)
	},
	answers: []answer{
		{`se(l=0.2)`, func(s *student) {
			s.run(`short := gp.Fit("se(l=0.2) + noise(sn=0.3)", x, y); short.Plot()`)
			s.finds(`short.Predict(-1.25).SD[0] / m.Predict(-1.25).SD[0]`, 2, inf)
			s.finds(`m.LogEvidence() - short.LogEvidence()`, 2, 4)
		}},
		{`summer peaks`, func(s *student) {
			s.run(`seasonal.Components().Plot()`)
			s.run(`cycle := seasonal.Components(gp.At([]float64{1960.08, 1960.5})).Parts[1]`)
			s.sees(`cycle.Name`, "periodic")
			s.finds(`cycle.Mean[1] - cycle.Mean[0]`, 150, 250) // July had 231 more than February
		}},
		{`solar cycle`, func(s *student) {
			s.run(`sun := gp.Data("sunspots")`)
			s.finds(`gp.Fit("se*periodic(p) + noise", sun.Col("year"), sun.Col("sunspots")).Param("1.p")`, 10, 11.5)
		}},
	},
}

var regressionKey = key{
	claims: func(s *student) {
		s.finds(`q.SD[0] * q.SD[0]`, 0.285, 0.295)
		s.finds(`two.Param("1.l")`, 0.95, 1.05)
		s.finds(`cyclic.Param("1.nu")`, 0.299, 0.301)
		s.finds(`(meanB - 0.110) / math.Sqrt(varianceB/kept)`, -2, 2)
		s.finds(`(varianceB - 0.805) / (varianceB * math.Sqrt(2/kept))`, -2, 2)
	},
	answers: []answer{
		{`x_*=5`, func(s *student) {
			s.edit("cell-7", "0.2", "5")
			s.rerun("cell-9")
			s.finds(`mean - average`, -1e-3, 1e-3)
			s.finds(`variance - (1.27*1.27 + 0.3*0.3)`, -1e-3, 1e-3)
		}},
		{`fixed at 0.03`, func(s *student) {
			s.run(`tight, loose := gp.Fit("se + noise(sn=0.03)", x, y), gp.Fit("se + noise(sn=1)", x, y)
				show(tight.Plot(), loose.Plot(), gp.Compare(m, tight, loose))`)
			s.finds(`tight.Score(x, y).RMSE / loose.Score(x, y).RMSE`, 0, 0.2)
			s.finds(`tight.LogEvidence() - m.LogEvidence()`, -5, 5)
			s.finds(`loose.LogEvidence() - m.LogEvidence()`, -5, 0)
		}},
		{`periodic(nu=0.15)`, func(s *student) {
			s.run(`half, double := gp.Fit("se + periodic(nu=0.15) + noise", t, seasonal), gp.Fit("se + periodic(nu=0.6) + noise", t, seasonal)
				show(half.Plot(gp.Range(0, 40)), double.Plot(gp.Range(0, 40)))
				swing := func(m *gp.Model) float64 { p := m.Predict([]float64{35.83, 37.5, 39.17}).Mean; return p[1] - (p[0]+p[2])/2 }`)
			s.finds(`max(half.Score(t, seasonal).RMSE, double.Score(t, seasonal).RMSE)`, 0, 0.2)
			s.finds(`swing(half)`, 1, 1.35) // a peak is (e − 1/e)/2 above the troughs
			s.finds(`swing(double)`, -0.1, 0.1)
			s.finds(`double.Param("0.l") / half.Param("0.l")`, 0, 0.2)
		}},
	},
}

var classificationKey = key{
	claims: func(s *student) {
		s.finds(`math.Abs(guess[10])`, 100, inf)
		s.finds(`averaged.Probability[2][1] - p.Probability[2][1]`, -0.05, -0.005)
		s.finds(`timid.LogLoss / usual.LogLoss`, 2, inf)
		s.finds(`timid.Accuracy - usual.Accuracy`, -0.03, 0.03)
		s.finds(`robust.LogEvidence() - plain.LogEvidence()`, 20, inf)
	},
	answers: []answer{
		{`last label`, func(s *student) {
			s.run(`first := c`)
			s.edit("c1", `no no", " ")`, `no yes", " ")`)
			s.finds(`c.Predict(4.4).Probability[0][1] - first.Predict(4.4).Probability[0][1]`, 0.3, 1)
			s.finds(`c.Param("0.l") / first.Param("0.l")`, 0, 0.9)
			s.rerun("c1")
		}},
		{`a twentieth of the way`, func(s *student) {
			const damped = `for i, v := range pull(guess) { guess[i] += (v - guess[i]) / 20 }`
			s.run(`import "gonum.org/v1/gonum/floats"`)
			s.edit("c8", "step <= 6", "step <= 20", "guess = pull(guess)", damped)
			s.finds(`floats.Distance(guess, peak, math.Inf(1))`, 0.01, inf)
			s.edit("c8", "step <= 6", "step <= 80", "guess = pull(guess)", damped)
			s.finds(`floats.Distance(guess, peak, math.Inf(1))`, 0, 0.01)
		}},
		{`crabs`, func(s *student) {
			s.run(`crabs := gp.Data("crabs")
				loss := func(cov string) float64 { return gp.Classify(cov, crabs.Select("FL", "RW"), crabs.Col("sex")).LeaveOneOut().LogLoss }`)
			s.finds(`loss("linear") - loss("se")`, 0, 0.05)
		}},
	},
}

var gplvmKey = key{
	claims: func(s *student) {
		s.run(`parted := func(e *gp.Embedding) bool {
			x := e.Table().Col("x0").Floats()
			return slices.Max(x[:9]) < slices.Min(x[9:]) || slices.Max(x[9:]) < slices.Min(x[:9])
		}
		moved := slices.Clone(a)
		for i := 9; i < 17; i++ { moved[i] -= 0.05 }`)
		s.finds(`slices.Max(gaps)`, -inf, 0)
		s.holds(`parted(e)`)
		s.holds(`!parted(gp.Embed("se+noise", []any{moved, b}, 1)) && !parted(gp.Embed("se+noise", []any{moved, b}, 1, gp.Start("isomap")))`)
		s.finds(`float64(after) / float64(before)`, 0, 1.0/3)
		s.finds(`math.Hypot(placed.Mean[0][4]-oil3, placed.Mean[0][5]-water3)`, 0, 0.06)
		s.finds(`slices.Sorted(slices.Values(six.Relevance()))[3]`, 0, 0.01)
		s.finds(`slices.Sorted(slices.Values(six.Relevance()))[4]`, 0.1, 1)
		s.finds(`six.Param("1.sn")`, 0.019, 0.021)
	},
	answers: []answer{
		{`t = 3, 3.2, 3.4`, func(s *student) {
			s.run(`import "gonum.org/v1/gonum/stat"
				var t, u, v []float64
				for i := range 40 {
					t = append(t, 3+0.2*float64(i))
					u, v = append(u, t[i]*math.Cos(t[i])), append(v, t[i]*math.Sin(t[i]))
				}
				flat, unrolled := gp.Embed("se+noise", []any{u, v}, 1), gp.Embed("se+noise", []any{u, v}, 1, gp.Start("isomap"))
				order := func(e *gp.Embedding) float64 { return math.Abs(stat.Kendall(t, e.Table().Col("x0").Floats(), nil)) }`)
			s.finds(`order(unrolled)`, 0.99, 1)
			s.finds(`order(flat)`, 0, 0.8)
			s.finds(`unrolled.LogLikelihood() - flat.LogLikelihood()`, 20, inf)
		}},
		{`linear+noise`, func(s *student) {
			s.edit("c14", "se+noise", "linear+noise")
			s.rerun("c16")
			s.finds(`float64(after) / float64(before)`, 0.7, 1.3)
		}},
		{`wine`, func(s *student) {
			s.run(`wine := gp.Data("wine")
				scaled := gp.Embed("se+noise", wine, 2, gp.Labels("cultivar"))
				raw := gp.Embed("se+noise", wine, 2, gp.Labels("cultivar"), gp.NoScale())
				cultivar := wine.Col("cultivar").Strings()`)
			s.finds(`confusions(scaled.Latent(), cultivar)`, 0, 20)
			s.finds(`confusions(raw.Latent(), cultivar)`, 35, inf)
		}},
	},
}

var forecastingKey = key{
	claims: func(s *student) {
		s.finds(`simple.Predict(2010).Mean[0]`, 335, 345)
		s.sees(`simple.Warnings()`, "residuals are correlated")
		s.finds(`simple.LeaveOneOut().Coverage`, 0.93, 0.97)
		s.finds(`backtest.Folds[3].Mean[40] - backtest.Folds[3].Observed[40]`, 1, inf) // 1993
		s.finds(`backtest.Coverage`, 0.92, 0.98)
		s.finds(`backtest.Folds[3].Coverage - min(backtest.Folds[0].Coverage, backtest.Folds[1].Coverage, backtest.Folds[2].Coverage)`, -1, 0)
	},
	answers: []answer{
		{`414 ppm`, func(s *student) {
			s.finds(`full.Predict(2020.5).Mean[0]`, 390, 405)
			s.finds(`full.Predict(2020.5).Upper[0]`, 400, 414)
		}},
		{"Add `linear`", func(s *student) {
			s.edit("cell-3", "se + periodic", "linear + se + periodic")
			s.finds(`simple.Predict(2020.5).Mean[0] - simple.Predict(2001.5).Mean[0]`, 15, 35)
			s.finds(`simple.Backtest(gp.Cuts(1975, 1980, 1985, 1990)).Coverage`, 0, 0.6)
		}},
		{`gp.Transform("log")`, func(s *student) {
			s.run(`air, cov := gp.Data("airline"), "se + periodic + matern32 + noise"
				plain := gp.Fit(cov, air.Col("year"), air.Col("passengers"))
				logged := gp.Fit(cov, air.Col("year"), air.Col("passengers"), gp.Transform("log"))
				show(plain.Diagnose(), logged.Diagnose(), gp.Compare(plain, logged))`)
			s.finds(`logged.LogEvidence() - plain.LogEvidence()`, 10, inf)
		}},
	},
}

var integratingKey = key{
	claims: func(s *student) {
		s.run(`width := func(p *gp.Prediction, i int) float64 { return p.Upper[i] - p.Lower[i] }`)
		s.finds(`max(chains.RHat[0], chains.RHat[1])`, 0.99, 1.01)
		s.finds(`min(chains.ESS[0], chains.ESS[1])`, 500, inf)
		s.finds(`width(mixed, 0) / width(one, 0)`, 0.9, 1.1)
		s.finds(`width(mixed, 3) / width(one, 3)`, 1.35, 1.7)
		s.finds(`width(mixed, 3) / width(reference, 3)`, 0.9, 1.1)
	},
	answers: []answer{
		{`lognormal(0,0.2)`, func(s *student) {
			s.edit("usual-code", "(0,1)", "(0,0.2)")
			s.rerun("cell-7")
			s.run(`narrow := mixed`)
			s.edit("usual-code", "(0,1)", "(0,2)")
			s.rerun("cell-7")
			s.finds(`width(mixed, 1) / width(narrow, 1)`, 1, 1.3)
			s.finds(`width(mixed, 3) / width(narrow, 3)`, 1.8, inf)
		}},
		{"Leave `sn` open", func(s *student) {
			s.edit("usual-code", "noise(sn=0.3)", "noise")
			s.run(summaryReaders)
			s.finds(`interval(usual, "1.sn")[1] / interval(usual, "1.sn")[0]`, 5, inf)
		}},
		{`mcycle`, func(s *student) {
			s.run(`crash := gp.Data("mcycle")
				band := func(opts ...gp.Option) float64 { return width(gp.Fit("se + noise", crash.Col("times"), crash.Col("accel"), opts...).Predict(30), 0) }`)
			s.finds(`band(gp.Bayes(), gp.Draws(200)) / band(gp.BestFit())`, 0.98, 1.05) // few draws, to be quick
		}},
	},
}

var largeDataKey = key{
	claims: func(s *student) {
		s.finds(`m.Param("0.l")`, 80, 95)
		s.finds(`score.RMSE`, 0.19, 0.21)
		s.finds(`score.Coverage`, 0.935, 0.965)
		s.finds(`few.Param("1.sn")`, 0.22, inf)
		s.finds(`s.LogEvidence() - few.LogEvidence()`, 1000, inf)
		s.run(`mapped := near.Score(unseen, unseen.Col("height"))`)
		s.finds(`near.Param("1.sn")`, 0.9, 1.1)
		s.finds(`mapped.Coverage`, 0.92, 0.97)
	},
	answers: []answer{
		{`first 2,000 readings`, func(s *student) {
			s.sees("%time\n"+`dense := gp.Fit("matern32+noise", t[:2000], y[:2000], gp.Method("exact"))`, "time")
			s.run(`filtered := gp.Fit("matern32+noise", t[:2000], y[:2000], gp.Method("statespace"))`)
			s.finds(`dense.LogEvidence() - filtered.LogEvidence()`, -0.01, 0.01)
		}},
		{`advice of 30 points`, func(s *student) {
			const rmse = `few.Score(rows[20_000:], out[20_000:]).RMSE`
			s.finds(rmse, 0.22, inf)
			s.sees(`few.Warnings()`, "gp.Inducing(30)")
			s.edit("cell-15", "Inducing(15)", "Inducing(30)")
			s.finds(rmse+` - score.RMSE`, -0.002, 0.002)
		}},
		{`s.Relevance()`, func(s *student) {
			s.run(`effect := s.Relevance().Effect`)
			s.finds(`effect[2] / min(effect[0], effect[1])`, 0, 0.01)
		}},
		{`gp.Inducing(100)`, func(s *student) {
			s.edit("map", `gp.Method("vecchia")`, `gp.Inducing(100)`)
			s.finds(`near.Score(unseen, unseen.Col("height")).RMSE / mapped.RMSE`, 5, inf)
			s.finds(`near.Param("1.sn")`, 5, inf)
		}},
	},
}

var searchKey = key{
	claims: func(s *student) {
		s.holds(`r.Rows[0].Form == "linear+periodic+noise"`)
		s.finds(`gp.Fit(r.Rows[0].Cov, months, sales).LogEvidence() - r.Rows[0].LogEvidence`, -1e-6, 1e-6)
		s.finds(`gp.Compare(byHand).BIC[0] - found.Rows[0].BIC`, 0, inf)
		s.sees(`found.Rows[0].Description()`, "growing")
		s.sees(`gauge.Rows[0].Description()`, "a step at")
		s.holds(`nothing.Rows[0].Form == "noise"`)
	},
	answers: []answer{
		{`from 0.5 to 2`, func(s *student) {
			s.edit("cell-1", "0.5*random", "2*random")
			s.rerun("cell-2")
			s.holds(`!strings.Contains(r.Rows[0].Description(), "cycle")`)
			s.edit("cell-1", "0.5*random", "2*random", "t < 72", "t < 144")
			s.rerun("cell-2")
			s.sees(`r.Rows[0].Description()`, "cycle")
		}},
		{`1961 and of 1970`, func(s *student) {
			s.run(`spread := func(at float64) float64 {
				low, high := math.Inf(1), math.Inf(-1)
				for _, row := range found.Rows[:3] {
					mean := gp.Fit(row.Cov, year, passengers).Predict(at).Mean[0]
					low, high = min(low, mean), max(high, mean)
				}
				return high - low
			}`)
			s.finds(`spread(1961.5)`, 0, 30)
			s.finds(`spread(1970.5)`, 100, inf)
		}},
		{`mcycle`, func(s *student) {
			s.run(`crash := gp.Data("mcycle")
				changing := gp.Search(crash.Col("times"), crash.Col("accel"), gp.Bases("se", "changepoint"))
				steady := gp.Search(crash.Col("times"), crash.Col("accel"), gp.Bases("se"))`)
			s.sees(`changing.Rows[0].Description()`, "from noise of sd")
			s.finds(`steady.Best().Predict(5).SD[0] / changing.Best().Predict(5).SD[0]`, 5, inf)
		}},
	},
}

var optimisingKey = key{
	claims: func(s *student) {
		s.finds(`study.Value`, 0.3978, 0.41)
		s.rerun("cell-5")
		s.finds(`study.Value`, -0.936, -0.934)
		s.finds(`lab.Best[0]`, 55, 75)
		s.finds(`lab.Best[1]`, 3.5, 6.5)
		s.holds(`area.Lower < 4.5 && 4.5 < area.Upper`)
		s.run(`miss := func(f func(float64) float64, truth float64) (worst float64) {
			for _, n := range []int{10, 20, 40} {
				area := gp.Integrate(f, []float64{-3, 3}, gp.Budget(n))
				worst = max(worst, math.Abs(area.Mean-truth)/area.SD)
			}
			return worst
		}`)
		s.finds(`max(miss(f, 4.5), miss(kinked, 9.25))`, 0, 4)
		s.finds(`several - one`, 0, inf)
	},
	answers: []answer{
		{`to 0.3 and then to 3`, func(s *student) {
			const valley = `(m.Predict(-0.5).Mean[0] - f(-0.5)) / m.Predict(-0.5).SD[0]` // in sds
			s.run(`import "slices"`)
			s.edit("cell-1", "l=0.8", "l=0.3")
			s.rerun("cell-3")
			s.finds(`slices.Max(gain)`, 0.15, 0.25)
			s.finds(valley, 0, 1.96)
			s.edit("cell-1", "l=0.8", "l=3")
			s.rerun("cell-3")
			s.finds(`slices.Max(gain)`, 0, 0.05)
			s.finds(valley, 5, inf)
		}},
		{`24 batches of one`, func(s *student) {
			s.run(`good := func() (count int) {
				for _, yield := range lab.Y {
					if yield > 60 {
						count++
					}
				}
				return count
			}`)
			s.edit("cell-9", "range 6", "range 24", "Ask(4)", "Ask(1)")
			s.finds(`lab.Value`, 70, 90)
			s.run(`singly := good()`)
			s.edit("cell-9", "range 6", "range 2", "Ask(4)", "Ask(12)")
			s.finds(`lab.Value`, 70, 90)
			s.finds(`singly - good()`, 1, inf)
		}},
		{`math.Exp(-1e4*(x-1.3)*(x-1.3))`, func(s *student) {
			s.run(`spiked := func(x float64) float64 { return f(x) + math.Exp(-1e4*(x-1.3)*(x-1.3)) }
				over := func(from, to float64) *gp.Integral { return gp.Integrate(spiked, []float64{from, to}) }`)
			s.finds(`over(-3, 3).Upper`, 4.49, 4.51)
			s.finds(`over(-3, 1.2).Mean + over(1.2, 1.4).Mean + over(1.4, 3).Mean`, 4.5175, 4.5179)
		}},
	},
}
