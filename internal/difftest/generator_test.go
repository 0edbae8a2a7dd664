package difftest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A program is generated Go whose output the language fixes: it ends, has no
// side effect inside an expression, and never relies on the order of a map, the
// capacity of a slice or a fused multiply-add.
type program struct {
	decls []string
	stmts []statement
}

// A statement is one of a program's outermost.
type statement struct {
	code string
	// If it declares a variable again, which only a new cell can, Go needs a block
	// for it, and then this code to make earlier functions see the new variable.
	rebind string
}

// body returns the statements as those of one Go function.
func (p program) body() string {
	var text, closing strings.Builder
	for _, s := range p.stmts {
		if s.rebind != "" {
			text.WriteString("{\n")
			closing.WriteString("}\n")
		}
		text.WriteString(s.code + "\n" + s.rebind + "\n")
	}
	return text.String() + closing.String()
}

// A generator writes one program. In its templates, § stands for the program's
// number, which keeps top-level names apart when programs are compiled together.
type generator struct {
	*rand.Rand
	vars     []variable
	funcs    []function
	loops    []string // labels of the enclosing loops
	names    int
	pure     bool // inside a function that may not print
	recovers bool // the program may panic and recover
}

type variable struct {
	name, typ string
	fixed     bool // it must not be assigned
}

type function struct {
	name, result string
	params       []string
}

var (
	integers = []string{"int", "int", "int8", "uint8", "int32", "uint64", "Count§"}
	floats   = []string{"float64", "float64", "float32", "Real§"}
	numbers  = slices.Concat(integers, floats)
	scalars  = slices.Concat(numbers, []string{"bool", "string"})
	values   = slices.Concat(scalars, []string{"Point§", "Body§", "[3]int"})
	allTypes = slices.Concat(values, []string{"[]int", "[]float64", "[]Point§", "map[int]float64", "map[string]Point§", "*Body§", "any", "Shape§"})
)

const support = `type Count§ int16
type Real§ float64
func (r Real§) String() string { return fmt.Sprintf("<%.4g>", float64(r)) }
func (r Real§) Size() float64 { return float64(r) }
type Point§ struct { X, y float64 }
func (p Point§) Size() float64 { p.X++; return p.X + p.y }
func (p *Point§) Move(d float64) { p.X += d; p.y -= d }
type Body§ struct { Point§; n int; a [3]int; r Real§ }
func (b *Body§) Bump(k int) (old int) { old, b.n = b.n, b.n+k; return }
type Shape§ interface{ Size() float64 }
func whole§(f float64) int { if f > -1e9 && f < 1e9 { return int(f) }; return 7 }
func short§(s string) string { return s[:min(len(s), 9)] }
func pick§[T any](c bool, a, b T) T { if c { return a }; return b }
func total§[T ~int | ~float64](xs ...T) (s T) { for _, x := range xs { s += x }; return s }
func swap§[A, B any](a A, b B) (B, A) { return b, a }
func upto§(n int) func(func(int) bool) { return func(y func(int) bool) { for i := 0; i < n && y(i); i++ {} } }`

func generate(seed int) program {
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 1))}
	g.recovers = g.IntN(3) == 0
	p := program{decls: []string{support}}
	for range g.IntN(2) {
		p.decls = append(p.decls, g.function())
	}
	for range 5 {
		p.add(g.declare(g.name("v"), g.oneOf(allTypes...)))
	}
	for range 4 {
		p.add(g.stmt(1 + g.IntN(2)))
	}
	p.add(g.declare(g.name("v"), g.oneOf("[3]int", "Body§", "Point§")))
	g.declareAgain(&p, g.vars[len(g.vars)-1])
	g.declareAgain(&p, g.vars[g.IntN(len(g.vars))])
	p.add(g.printAll())

	number := strings.NewReplacer("§", fmt.Sprint(seed)).Replace
	for i, decl := range p.decls {
		p.decls[i] = number(decl)
	}
	for i, s := range p.stmts {
		p.stmts[i] = statement{code: number(s.code), rebind: number(s.rebind)}
	}
	return p
}

func (p *program) add(code string) { p.stmts = append(p.stmts, statement{code: code}) }

// A view is a way to keep hold of a variable, @, or of a part of it, under the name #.
type view struct{ keep, read, write string }

var views = map[string][]view{
	"[3]int": {{"@[:]", "#", "#[1]++"}, {"&@[2]", "*#", "*# += 3"}},
	"Point§": {{"&@.y", "*#", "*#--"}, {"Shape§(&@)", "#.Size()", "#.(*Point§).Move(1)"}},
	"Body§":  {{"@.a[1:]", "#", "#[0]--"}, {"&@.Point§", "*#", "#.Move(2)"}, {"@.Bump", "#(0)", "#(5)"}},
}

// declareAgain keeps views of a variable and a function that reads it, and then
// declares it again. The views keep the old variable, and the function sees the new.
func (g *generator) declareAgain(p *program, v variable) {
	peek := g.name("peek")
	reader := fmt.Sprintf("func() %s { return %s }", v.typ, v.name)
	p.add(peek + " := " + reader)
	var reads, writes []string
	for range 1 + g.IntN(2) {
		whole := view{"&@", "*#", "*# = " + g.expr(v.typ, 1)}
		for _, view := range append(slices.Clip(views[v.typ]), whole) {
			name := g.name("kept")
			fill := strings.NewReplacer("@", v.name, "#", name).Replace
			p.add(name + " := " + fill(view.keep))
			reads = append(reads, fill(view.read))
			writes = append(writes, fill(view.write))
		}
		p.stmts = append(p.stmts, statement{code: g.declare(v.name, v.typ), rebind: peek + " = " + reader})
		p.add(g.oneOf(writes...))
		p.add(fmt.Sprintf("fmt.Println(%s, %s())", v.name, peek))
		p.add("fmt.Println(" + strings.Join(reads, ", ") + ")")
	}
}

func (g *generator) oneOf(options ...string) string { return options[g.IntN(len(options))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// expand picks a template and fills each ‹type› in it with an expression, and each «type» with a place.
func (g *generator) expand(depth int, templates ...string) string {
	var b strings.Builder
	rest := g.oneOf(templates...)
	for {
		at := strings.IndexAny(rest, "‹«")
		if at < 0 {
			return b.String() + rest
		}
		b.WriteString(rest[:at])
		if after, ok := strings.CutPrefix(rest[at:], "‹"); ok {
			var typ string
			typ, rest, _ = strings.Cut(after, "›")
			b.WriteString(g.expr(typ, depth-1))
		} else {
			var typ string
			typ, rest, _ = strings.Cut(strings.TrimPrefix(rest[at:], "«"), "»")
			b.WriteString(g.place(typ, true))
		}
	}
}

// place returns a variable, field or element of the given type.
func (g *generator) place(typ string, assignable bool) string {
	parts := map[string]map[string]string{
		"Point§":            {"float64": "@.X @.y"},
		"Body§":             {"float64": "@.X @.Point§.y", "int": "@.n @.a[#%3]", "Real§": "@.r", "Point§": "@.Point§", "[3]int": "@.a"},
		"*Body§":            {"float64": "@.y", "int": "@.n @.a[1]", "Body§": "(*@)", "Point§": "@.Point§"},
		"[3]int":            {"int": "@[#%3] @[2]"},
		"[]int":             {"int": "@[#%uint(len(@))] @[0]"},
		"[]float64":         {"float64": "@[#%uint(len(@))] @[len(@)-1]"},
		"[]Point§":          {"Point§": "@[#%uint(len(@))]", "float64": "@[0].y"},
		"map[int]float64":   {"float64": "@[int(#%4)]"},
		"map[string]Point§": {},
	}
	var options []string
	for _, v := range g.vars {
		if assignable && v.fixed {
			continue
		}
		if v.typ == typ {
			options = append(options, v.name, v.name)
		}
		for form := range strings.FieldsSeq(parts[v.typ][typ]) {
			options = append(options, strings.ReplaceAll(form, "@", v.name))
		}
	}
	if len(options) == 0 {
		if assignable {
			return "*new(" + typ + ")"
		}
		return ""
	}
	place := g.oneOf(options...)
	if strings.Contains(place, "#") {
		index := "uint(" + fmt.Sprint(g.IntN(9)) + ")"
		if at := slices.IndexFunc(g.vars, func(v variable) bool { return v.typ == "int" }); at >= 0 {
			index = "uint(" + g.vars[at].name + ")"
		}
		place = strings.ReplaceAll(place, "#", index)
	}
	return place
}

// expr returns an expression that is not constant, and so cannot overflow when it is compiled.
func (g *generator) expr(typ string, depth int) string {
	if depth <= 0 || g.IntN(5) == 0 {
		if place := g.place(typ, false); place != "" {
			return place
		}
		if slices.Contains(scalars, typ) {
			return fmt.Sprintf("pick§[%s](true, %s, %s)", typ, g.constant(typ), g.constant(typ))
		}
	}
	for _, f := range g.funcs {
		if f.result == typ && depth > 0 && g.IntN(4) == 0 {
			return g.expand(depth, f.name+"(‹"+strings.Join(f.params, "›, ‹")+"›)")
		}
	}
	form := strings.ReplaceAll(g.oneOf(g.forms(typ)...), "‹›", "‹@›")
	return g.expand(depth, strings.ReplaceAll(form, "@", typ))
}

func (g *generator) constant(typ string) string {
	switch {
	case typ == "bool":
		return g.oneOf("true", "false", "(1 < 2)")
	case typ == "string":
		return g.oneOf(`""`, `"a"`, `"héé"`, `"z\xff"`)
	case slices.Contains(floats, typ):
		return g.oneOf("0", "1", "0.1", "(1 / 2)", "(7 / 2.0)", "-2.5", "1e10", "math.Pi")
	}
	return g.oneOf("0", "1", "2", "3", "(7 / 2)", "100", "127", "'a'", "(1 << 70 >> 66)")
}

// forms lists the ways to write a value of a type, for which ‹› and @ stand.
func (g *generator) forms(typ string) []string {
	k, other := g.constant(typ), g.oneOf(scalars...)
	arithmetic := []string{"(‹› + ‹›)", "(‹› - ‹› - " + k + ")", "(" + k + " - ‹›)", "(- ‹›)", "min(‹›, ‹›)", "max(‹›, " + k + ", ‹›)",
		"@(‹" + g.oneOf(integers...) + "› % 99)", "pick§(‹bool›, ‹›, ‹›)"}
	switch {
	case slices.Contains(integers, typ):
		return append(arithmetic, "(‹› * ‹› + ‹›)", "(‹› / (‹› | 1))", "(‹› % (‹› | 1))", "(‹› &^ ‹› ^ ‹›)", "(^‹›)", "(‹› << (‹uint8› % 70))",
			"(‹› >> (‹int› & 7))", "@(‹"+g.oneOf(integers...)+"›)", "@(whole§(‹float64›))", "@(len(‹string›) + len(‹[]int›))", "@(total§(‹[]int›...))")
	case slices.Contains(floats, typ):
		return append(arithmetic, "@(‹› * ‹›)", "(‹› / ‹›)", "@(‹"+g.oneOf(floats...)+"›)", "@(math.Sqrt(‹float64›))", "@(‹Shape§›.Size())",
			"@((‹Body§›).Size())", "@(total§(‹Real§›, 2))", "@(‹map[int]float64›[1])", `@(‹map[string]Point§›["a"].y)`)
	}
	return map[string][]string{
		"bool": {"(‹› && ‹› || ‹›)", "(!‹›)", "(‹› || ‹› && ‹›)", "(‹" + other + "› == ‹" + other + "›)", "(‹int› < ‹int›)", "(‹float64› >= ‹float64›)",
			"(‹string› > ‹string›)", "(‹Point§› != ‹Point§›)", "(any(‹" + other + "›) == ‹any›)", "(‹[3]int› == ‹[3]int›)"},
		"string":            {"short§(‹› + ‹›)", "short§(fmt.Sprint(‹" + other + "›))", "string(rune(‹uint8›))", "min(‹›, ‹›)", "string([]byte(‹›))"},
		"Point§":            {"(@{‹float64›, ‹float64›})", "(@{y: ‹float64›})"},
		"Body§":             {"(@{‹Point§›, ‹int›, ‹[3]int›, ‹Real§›})", "(@{n: ‹int›})"},
		"*Body§":            {"(&Body§{Point§: ‹Point§›})", "new(‹Body§›)"},
		"[3]int":            {"(@{‹int›, 2: ‹int›})", "([...]int{1, ‹int›, 3})"},
		"[]int":             {"(@{‹int›, ‹int›, 3})", "append(slices.Clip(‹›[:1]), ‹int›)", "slices.Sorted(slices.Values(‹›))"},
		"[]float64":         {"(@{1 / 2, ‹float64›})", "make(@, 3)", "append(@{‹float64›}, ‹›[:1]...)"},
		"[]Point§":          {"(@{{1, ‹float64›}, ‹Point§›})"},
		"map[int]float64":   {"(@{1: ‹float64›, 2: 3})", "make(@)"},
		"map[string]Point§": {`(@{"a": ‹Point§›, "": {}})`},
		"any":               {"any(‹" + g.oneOf(values...) + "›)", "any(nil)"},
		"Shape§":            {"@(‹Point§›)", "@(‹Real§›)", "@(‹*Body§›)", "@(‹Body§›)"},
	}[typ]
}

func (g *generator) declare(name, typ string) string {
	init := g.expr(typ, 2)
	g.vars = append(g.vars, variable{name: name, typ: typ})
	if slices.Contains(values, typ) && g.IntN(6) == 0 {
		return fmt.Sprintf("var %s %s; _ = %[1]s", name, typ)
	}
	return fmt.Sprintf(g.oneOf("%[1]s := %[3]s", "var %s %s = %s")+"; _ = %[1]s", name, typ, init)
}

// block returns statements that see the given variables too.
func (g *generator) block(depth int, vars ...variable) string {
	outer := g.vars
	defer func() { g.vars = outer }()
	g.vars = slices.Concat(vars, outer)
	var b strings.Builder
	for _, v := range vars {
		b.WriteString("_ = " + v.name + "\n")
	}
	for range 1 + g.IntN(2) {
		b.WriteString(g.stmt(depth-1) + "\n")
	}
	return b.String()
}

// body is block for a function literal, which cannot jump to the loops around it.
func (g *generator) body(depth int, vars ...variable) string {
	outer := g.loops
	defer func() { g.loops = outer }()
	g.loops = nil
	return g.block(depth, vars...)
}

func (g *generator) function() string {
	f := function{name: g.name("f") + "_§", result: g.oneOf(values...), params: []string{g.oneOf(values...), g.oneOf(scalars...)}}
	g.pure, g.vars = true, []variable{{name: "a", typ: f.params[0]}, {name: "b", typ: f.params[1]}, {name: "r", typ: f.result}}
	defer func() { g.pure, g.vars, g.funcs = false, nil, append(g.funcs, f) }()
	deferred := g.oneOf("", "defer func() {\n"+g.block(1)+"}()\n")
	return fmt.Sprintf("func %s(a %s, b %s) (r %s) {\n%s%sreturn %s\n}",
		f.name, f.params[0], f.params[1], f.result, deferred, g.block(2), g.oneOf("", g.expr(f.result, 2)))
}

func (g *generator) print(exprs ...string) string {
	if g.pure {
		return "_ = fmt.Sprint(" + strings.Join(exprs, ", ") + ")"
	}
	verb := g.oneOf("%v ", "%+v ", "%T ", "%#v ")
	return fmt.Sprintf("fmt.Printf(%q, %s)", strings.Repeat(verb, len(exprs))+"\n", strings.Join(exprs, ", "))
}

func (g *generator) printAll() string {
	var names []string
	for _, v := range g.vars {
		names = append(names, v.name)
	}
	return "fmt.Println(" + strings.Join(names, ", ") + ")"
}

func (g *generator) stmt(depth int) string {
	if depth > 0 && g.IntN(5) < 3 {
		if g.IntN(2) == 0 {
			return g.loop(depth)
		}
		return g.compound(depth)
	}
	t, u, n, i := g.oneOf(allTypes...), g.oneOf(allTypes...), g.oneOf(numbers...), g.oneOf(integers...)
	switch g.IntN(8) {
	case 0:
		return g.declare(g.name("v"), t)
	case 1, 2:
		return g.print(g.expr(t, 3), g.expr(n, 3))
	case 3:
		if len(g.loops) > 0 {
			return g.expand(2, "if ‹bool› { "+g.oneOf("break", "continue", "break "+g.oneOf(g.loops...), "continue "+g.oneOf(g.loops...))+" }")
		}
	}
	return g.expand(3, strings.NewReplacer("$t", t, "$u", u, "$n", n, "$i", i).Replace(g.oneOf(
		"«$t» = ‹$t›", "«$t», «$u» = ‹$t›, ‹$u›", "«$n», «$n», «int» = ‹$n›, ‹$n›, ‹int›", "«$t», «$u» = swap§(‹$u›, ‹$t›)",
		"«$n» += ‹$n›", "«$n» -= ‹$n›", "«$i» *= ‹$i›", "«$n»++", "«$n»--", "«$i» <<= ‹uint8› % 9", "«$i» ^= ‹$i›", "«$i» /= ‹$i› | 1",
		"(«Point§»).Move(‹float64›)", "‹*Body§›.Bump(‹int›)", "«*Body§» = &«Body§»", "«[]int» = («[3]int»)[1:]", "copy(‹[]int›, ‹[]int›)",
		"«float64», «bool» = ‹map[int]float64›[‹int›&3]", "«$n», «bool» = ‹any›.($n)", "delete(‹map[int]float64›, 1)",
		"‹map[string]Point§›[‹string›] = ‹Point§›", "clear(«[]float64»)",
	)))
}

func (g *generator) loop(depth int) string {
	label, k, v := g.name("L"), g.name("k"), g.name("e")
	key := variable{k, "int", true}
	headers := []struct {
		text string
		vars []variable
	}{
		{"for K := 0; K < 3; K++", []variable{key}},
		{"for K, V := 3, ‹float64›; K > 0; K, V = K-1, V/2", []variable{key, {v, "float64", false}}},
		{"for K := range ‹int› & 3", []variable{{k, "int", false}}},
		{"for K := range upto§(3)", []variable{key}},
		{"for K, V := range ‹[]float64›", []variable{{k, "int", false}, {v, "float64", false}}},
		{"for K, V := range ‹[3]int›", []variable{key, {v, "int", false}}},
		{"for K, V := range slices.Backward(‹[]Point§›)", []variable{key, {v, "Point§", false}}},
		{"for K, V := range ‹string›", []variable{key, {v, "int32", false}}},
	}
	h := headers[g.IntN(len(headers))]
	header := g.expand(2, strings.NewReplacer("K", k, "V", v).Replace(h.text))
	g.loops = append(g.loops, label)
	defer func() { g.loops = g.loops[:len(g.loops)-1] }()
	body := fmt.Sprintf("if false { continue %s }\n%s", label, g.block(depth, h.vars...))
	if g.IntN(3) > 0 {
		return fmt.Sprintf("%s: %s {\n%s}", label, header, body)
	}
	// Closures that outlive their iterations.
	later := g.name("later")
	return fmt.Sprintf("var %s []func()\n%s: %s {\n%[1]s = append(%[1]s, func() {\n%[4]s})\n%s}\nfor _, f := range %[1]s { f() }",
		later, label, header, g.body(1, h.vars...), body)
}

func (g *generator) compound(depth int) string {
	x, t := g.name("x"), g.oneOf(values...)
	bound := func(typ string) string { return g.block(depth, variable{name: x, typ: typ}) }
	fill := func(template string) string { return g.expand(2, template) }
	switch g.IntN(7) {
	case 0:
		return fill("if "+x+" := ‹"+t+"›; ‹bool› {\n") + bound(t) + fill("} else if ‹bool› {\n") + bound(t) + "} else {\n" + g.block(depth) + "}"
	case 1:
		return fill("switch ‹int› & 3 {\ncase 0, ‹int›:\n") + g.block(depth) + "fallthrough\ndefault:\n" + g.block(depth) + "case 2:\n" + g.block(depth) + "}"
	case 2:
		return fill("switch {\ncase ‹bool›, ‹bool›:\n") + g.block(depth) + fill("case ‹bool›:\n") + g.block(depth) + "}"
	case 3:
		return fill("switch "+x+" := ‹any›.(type) {\ncase "+t+":\n") + bound(t) + "case Shape§:\n" + bound("Shape§") + "case nil, []int:\n" + bound("any") + "}"
	case 4:
		return "func(" + x + " " + t + ") {\ndefer func(" + x + " " + t + ") {\n" + g.body(1, variable{name: x, typ: t}) + "}(" + x + ")\n" +
			g.body(depth, variable{name: x, typ: t}) + fill("}(‹"+t+"›)")
	case 5:
		return fill("{\n"+x+" := ‹"+g.oneOf("Point§", "*Body§", "Shape§", "Real§")+"›.Size\n") + g.block(depth) + g.print(x+"()") + "\n}"
	}
	if !g.recovers {
		return fill("if ‹bool› {\n") + g.block(depth) + "}"
	}
	risky := g.oneOf("_ = ‹[]int›[‹int8›]", "_ = ‹string›[‹int8›:]", "_ = ‹int› / (‹int› & 1)", "_ = ‹any›.("+t+")", "_ = ‹int› << ‹int8›",
		"panic(‹"+t+"›)", "pick§(‹bool›, ‹*Body§›, nil).n++", "pick§(‹bool›, ‹map[int]float64›, nil)[0] = 1")
	return "func() {\ndefer func() { " + g.print("fmt.Sprint(recover())") + " }()\n" + fill(risky) + "\n}()"
}
