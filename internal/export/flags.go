package export

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/parameter"
)

// flagKinds are the types that package flag parses.
var flagKinds = []types.BasicKind{types.Bool, types.String, types.Float64, types.Int, types.Int64, types.Uint, types.Uint64}

// flags returns the statements that set a section's parameters from the command line.
func (t *translator) flags(s *section) string {
	var notes, definitions string
	for _, p := range s.flags {
		if err := p.Unsettable(); err != nil {
			notes += t.note(s, "has the parameter %s, which gets no flag, as %v", p.Name(), err)
		} else {
			definitions += t.flagFor(p) + "\n"
		}
	}
	if definitions == "" {
		return notes
	}
	const parse = "%[1]s.Parse()\nif %[1]s.NArg() > 0 {\nreturn %[2]s.Errorf(\"unexpected argument %%q; -h lists the flags\", %[1]s.Arg(0))\n}\n"
	return notes + definitions + fmt.Sprintf(parse, t.names.pkg("flag"), t.names.pkg("fmt"))
}

func (t *translator) flagFor(p parameter.Parameter) string {
	v, flag := t.current[p.Object], t.names.pkg("flag")
	value, address := v.entity.name, "&"+v.entity.name
	if v.entity.pointer {
		value, address = "*"+v.entity.name, v.entity.name
	}
	help := cmp.Or(p.Help, "the notebook's "+p.Name())
	basic, _ := p.Type().Underlying().(*types.Basic)
	switch {
	case p.IsDuration():
		return fmt.Sprintf("%s.DurationVar(%s, %q, %s, %q)", flag, address, p.Name(), value, help)
	case basic != nil && slices.Contains(flagKinds, basic.Kind()):
		if !types.Identical(p.Type(), basic) {
			value, address = basic.Name()+"("+value+")", "(*"+basic.Name()+")("+address+")"
		}
		return fmt.Sprintf("%s.%sVar(%s, %q, %s, %q)", flag, capitalised(basic.Name()), address, p.Name(), value, help)
	}
	text := numbered("text", func(name string) bool { return !t.names.taken[name] })
	lines := []string{fmt.Sprintf("%s.Func(%q, %q, func(%s string) error {", flag, p.Name(), help+" (JSON)", text)}
	if is[*types.Map](p.Type().Underlying()) {
		lines = append(lines, value+" = nil // or the default's keys would stay")
	}
	lines = append(lines, fmt.Sprintf("return %s.Unmarshal([]byte(%s), %s)", t.names.pkg("encoding/json"), text, address), "})")
	return strings.Join(lines, "\n")
}
