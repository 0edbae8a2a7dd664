package dsl_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/gpnb/gpnb/dsl"
)

var printed = []struct{ in, out string }{
	{"se", "se"},
	{" SE ( L = 1 ) + Periodic(NU) + noise() ", "se(l=1)+periodic(nu)+noise"},
	{"a+b*c", "a+b*c"},
	{"(a+b)*c", "(a+b)*c"},
	{"((a)+(b+c))+(d*(e*f))", "a+b+c+d*e*f"},
	{"4 * se*0.5", "4*se*0.5"},
	{"se(1, 2.50)", "se(1,2.5)"},
	{"se(l~2 IN [1, 5])", "se(l~2 in [1,5])"},
	{"se(l prior LogNormal(-0.7,1) in[0,inf]~2)", "se(l~2 in [0,inf] prior lognormal(-0.7,1))"},
	{"se(l=@A)+matern32(l = @a ~ 3)", "se(l=@a)+matern32(l=@a~3)"},
	{"se(ard)+se(l=[1,5])+se(l~[1,5])", "se(ard)+se(l=[1,5])+se(l~[1,5])"},
	{`se[0, 2]+se[Age]+se['blood pressure'](l=2)`, `se[0,2]+se[Age]+se["blood pressure"](l=2)`},
	{`se[ log(conc) , 2 * a - "b c", -a, 30d/t]`, `se[log(conc),2*a-"b c",-a,30d/t]`},
	{`Custom[t]( exp(-r / l) + 1 where l ~ 2, SF )*custom(x*z, sf=1)`, `custom[t](exp(-r/l)+1 where l~2,sf)*custom(x*z where sf=1)`},
	{`se[温度,Sepal.Length,"3","a\"b"]`, `se[温度,Sepal.Length,"3","a\"b"]`},
	{"periodic(p=1y)*se(l=30 D)+cosine(nu=2/w)+cosine(nu=1/4)", "periodic(p=1y)*se(l=30d)+cosine(nu=2/w)+cosine(nu=0.25)"},
	{"changepoint(se+rq, 2*se, at=2020-03-01)", "changepoint(se+rq,2*se,at=2020-03-01)"},
	{"changepoint[t](se,se,at~1969-12-31 23:30:01.5+01:00)", "changepoint[t](se,se,at~1969-12-31T22:30:01.5)"},
	{`group[site](w=[[1,2],[3,-4]],levels=["a","b"])`, `group[site](w=[1,2,3,-4],levels=["a","b"])`},
	{"se(l=1e-7,sf=1.7E+15)+linear(c=- 1700000000)", "se(l=1e-07,sf=1.7e15)+linear(c=-1700000000)"},
}

func TestPrinting(t *testing.T) {
	for _, c := range printed {
		e, err := dsl.Parse(c.in)
		if err != nil {
			t.Errorf("%s: %v", c.in, err)
		} else if e.String() != c.out {
			t.Errorf("%s prints as %s, want %s", c.in, e, c.out)
		}
	}
}

var mistakes = []struct {
	in      string
	offset  int
	message string
}{
	{" ", 0, "empty"},
	{"se+", 3, "ends where it needs a term"},
	{"se(l=1", 6, `needs "," or ")"`},
	{"se noise", 3, `expected "+" or "*", found "noise"`},
	{"se)", 2, "closes nothing"},
	{"se-noise", 2, "added and multiplied only"},
	{"se+1", 3, "a number is not a term"},
	{"2*3", 0, "a number is not a term"},
	{"-2*se", 0, "above 0"},
	{"se(l=)", 5, "expected a number"},
	{"se(l=1e999)", 5, "too large"},
	{"se(l=1/0)", 5, "no finite value"},
	{"se(l=3days)", 6, "not a unit"},
	{"se(l=1 in [0,2])", 3, "write l~1"},
	{"se(l~1~2)", 6, "already has a start"},
	{"se(l in [1])", 5, "two values"},
	{"se(l=[])", 6, "empty"},
	{"se[log(a]", 8, `expected "," or ")"`},
	{"custom(r where 2)", 15, "needs a name"},
	{"se[1.5]", 3, "numbered"},
	{"se[blood pressure]", 3, "in quotes"},
	{`se["a]`, 3, "never closed"},
	{"changepoint(se, at=1)", 0, "two covariances"},
	{"changepoint(se,se,at=2021-02-30)", 21, "not a date"},
	{strings.Repeat("(", 60) + "se", 50, "nested more than 50"},
	{strings.Repeat("se+", 40_000), 0, "the limit is 100000"},
}

func TestMistakes(t *testing.T) {
	for _, c := range mistakes {
		_, err := dsl.Parse(c.in)
		var e *dsl.Error
		if !errors.As(err, &e) || e.Offset != c.offset || !strings.Contains(e.Message, c.message) {
			t.Errorf("%.40s: got %#.200v, want %q at %d", c.in, err, c.message, c.offset)
		}
	}
}

func TestTimeCountsInDays(t *testing.T) {
	for text, want := range map[string]float64{"2y": 730.5, "36h": 1.5, "2w": 14, "14/w": 2, "1/4d": 0.25, "1970-01-03T12:00": 2.5, "7": 7} {
		e, err := dsl.Parse("se(" + text + ")")
		if err != nil {
			t.Fatal(err)
		}
		if got := e.(*dsl.Term).Args[0].Fixed.Items[0].Float(); got != want {
			t.Errorf("%s is %v days, want %v", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range printed {
		f.Add(c.in)
	}
	for _, c := range mistakes[:len(mistakes)-1] {
		f.Add(c.in)
	}
	f.Fuzz(func(t *testing.T, source string) {
		e, err := dsl.Parse(source)
		if err != nil {
			if len(err.Error()) > 2*len(source)+1000 {
				t.Errorf("the message is %d bytes long", len(err.Error()))
			}
			return
		}
		text := e.String()
		if len(text) > dsl.MaxLength {
			return
		}
		if again, err := dsl.Parse(text); err != nil || again.String() != text {
			t.Errorf("%q prints as %q, which reads back as %v, %v", source, text, again, err)
		}
	})
}

func ExampleParse() {
	e, _ := dsl.Parse("SE(l = 1) + se*(periodic(p=1y) + const)")
	fmt.Println(e)
	_, err := dsl.Parse("se(l=1)+*noise")
	fmt.Println(err)
	// Output:
	// se(l=1)+se*(periodic(p=1y)+const)
	// expected a term, such as se, found "*"
	//   se(l=1)+*noise
	//           ^
}
