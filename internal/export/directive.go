package export

import (
	"go/build/constraint"
	"go/scanner"
	"go/token"
	"regexp"
)

var directive = regexp.MustCompile(`^/[/*](go:|line )`)

// withoutDirectives makes plain comments of those that speak to the go command, as they are in a
// cell. It drops build constraints, which gofmt would move to the top of the file.
func withoutDirectives(text string) string {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var s scanner.Scanner
	s.Init(file, []byte(text), nil, scanner.ScanComments)
	e := editor{src: text, offset: file.Offset}
	for {
		pos, tok, comment := s.Scan()
		switch {
		case tok == token.EOF:
			return e.all()
		case tok != token.COMMENT:
		case constraint.IsGoBuild(comment), constraint.IsPlusBuild(comment):
			e.retype(pos, comment, "")
		case directive.MatchString(comment):
			opening := comment[:len("//")]
			e.retype(pos, opening, opening+" ")
		}
	}
}
