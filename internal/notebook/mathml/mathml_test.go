package mathml

import (
	"encoding/xml"
	"regexp"
	"strings"
	"testing"
)

var attributes = regexp.MustCompile(` [a-z]+="[^"]*"|<mspace[^>]*></mspace>|</?math>`)

func TestStructure(t *testing.T) {
	for latex, want := range map[string]string{
		`x_*^2`:                          `<msubsup><mi>x</mi><mo>∗</mo><mn>2</mn></msubsup>`,
		`x^23.5`:                         `<mrow><msup><mi>x</mi><mn>2</mn></msup><mn>3.5</mn></mrow>`,
		`x'`:                             `<mrow><mi>x</mi><mo>′</mo></mrow>`,
		`\frac12`:                        `<mfrac><mn>1</mn><mn>2</mn></mfrac>`,
		`\sqrt[3]{\nu}`:                  `<mroot><mi>ν</mi><mn>3</mn></mroot>`,
		`a=-b`:                           `<mrow><mi>a</mi><mo>=</mo><mrow><mo>−</mo><mi>b</mi></mrow></mrow>`,
		`\sum_i`:                         `<munder><mo>∑</mo><mi>i</mi></munder>`,
		`\mathbf{y}\mathbb R\mathcal{N}`: `<mrow><mi>𝐲</mi><mi>ℝ</mi><mi>𝒩</mi></mrow>`,
		`\boldsymbol\theta`:              `<mi>𝜽</mi>`,
		`\operatorname{var}`:             `<mrow><mi>var</mi></mrow>`,
		`\left(x\middle|y\right.`:        `<mrow><mo>(</mo><mi>x</mi><mo>|</mo><mi>y</mi><mrow></mrow></mrow>`,
		"x % comment\n":                  `<mi>x</mi>`,
		`\text{<b>\_\textbackslash{}}`:   `<mtext>&lt;b&gt;_\</mtext>`,
		`\begin{bmatrix}1&2\\3&4\\\end{bmatrix}`: `<mrow><mo>[</mo><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr>` +
			`<mtr><mtd><mn>3</mn></mtd><mtd><mn>4</mn></mtd></mtr></mtable><mo>]</mo></mrow>`,
	} {
		got, err := Convert(latex, false)
		if got = attributes.ReplaceAllString(got, ""); err != nil || got != want {
			t.Errorf("%s:\ngot  %s, %v\nwant %s", latex, got, err, want)
		}
	}
}

func TestMistakesAreErrors(t *testing.T) {
	for _, latex := range []string{
		`\unknown`, `{x`, `x}`, `x^`, `\frac1`, `\left(x`, `x\right)`, `\text{a`, `\`,
		`\begin{matrix}1\end{cases}`, `\begin{tikz}\end{tikz}`, strings.Repeat("{", 1e5),
	} {
		if got, err := Convert(latex, true); err == nil {
			t.Errorf("%.20s gave %s", latex, got)
		}
	}
}

func FuzzOutputIsWellFormed(f *testing.F) {
	f.Add(`\begin{aligned}\bar y_* &= K_* K^{-1}\mathbf y \\[2pt] &\not\in \Bigl\{\tfrac{a<b}{\text{c \& d}}\Bigr\}\end{aligned}`)
	f.Fuzz(func(t *testing.T, latex string) {
		if strings.ContainsFunc(latex, func(r rune) bool { return r < ' ' || r >= 0xFFFD }) {
			return // HTML allows these, and XML does not
		}
		if got, err := Convert(latex, true); err == nil {
			if err := xml.Unmarshal([]byte(got), new(struct{})); err != nil {
				t.Errorf("%q gave %s: %v", latex, got, err)
			}
		}
	})
}
