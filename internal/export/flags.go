package export

import (
	"cmp"
	"fmt"
	"go/types"

	"github.com/gpnb/gpnb/internal/parameter"
)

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
	const parse = "%[1]s.Parse()\nif %[1]s.NArg() > 0 {\nreturn %[2]s.Errorf(\"unexpected argument %%q; -help lists the flags\", %[1]s.Arg(0))\n}\n"
	return notes + definitions + fmt.Sprintf(parse, t.names.pkg("flag"), t.names.pkg("fmt"))
}

// flagFor defines a flag that reads its value as gpnb run -p does.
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
	case basic == nil || basic.Kind() == types.Float32:
		return fmt.Sprintf("%s(%s, %q, %q)", t.names.helper("jsonFlag"), address, p.Name(), help)
	case basic.Info()&types.IsInteger != 0:
		return fmt.Sprintf("%s(%s, %q, %q)", t.names.helper("intFlag"), address, p.Name(), help)
	}
	if !types.Identical(p.Type(), basic) {
		value, address = basic.Name()+"("+value+")", "(*"+basic.Name()+")("+address+")"
	}
	return fmt.Sprintf("%s.%sVar(%s, %q, %s, %q)", flag, capitalised(basic.Name()), address, p.Name(), value, help)
}
