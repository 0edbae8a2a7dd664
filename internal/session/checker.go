package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpnb/gpnb/internal/cell"
	"github.com/gpnb/gpnb/internal/prelude"
	"github.com/gpnb/gpnb/internal/session/machine"
)

// A Checker reads a notebook's cells as a [Session] does, but runs nothing.
type Checker struct {
	Library *prelude.Library
	Scope   *cell.Scope // what the cells so far have declared

	undeclared map[string]string // as a session has it
}

// NewChecker returns a checker that has read no cell.
func NewChecker() *Checker {
	library := prelude.New()
	return &Checker{Library: library, Scope: cell.NewScope(library)}
}

// A Piece is a magic, or the Go between magics.
type Piece struct {
	Go *cell.Checked // nil for a magic

	Magic, Argument string  // such as "%cd" and "data", or "!" and "ls"
	Text            string  // the magic's line
	Timed           []Piece // what a %time covers
}

// Check returns the pieces of the next cell, which is In[count].
func (k *Checker) Check(count int, code string) ([]Piece, error) {
	return k.piecesFrom(0, machine.CellName(count), code)
}

func (k *Checker) piecesFrom(done int, name, code string) (pieces []Piece, err error) {
	for {
		m, found := nextSureMagic(k.Scope, code, done)
		if !found {
			return k.appendGo(pieces, name, code[:done], code[done:])
		}
		pieces, err = k.appendGo(pieces, name, code[:done], code[done:m.start])
		if err != nil {
			return nil, err
		}
		done = m.goStart(code)
		piece := Piece{Magic: m.name, Argument: m.arg, Text: strings.TrimSpace(code[m.start:m.end])}
		switch {
		case m.name == "%%time", m.name == "%time" && m.arg == "":
			piece.Timed, err = k.piecesFrom(done, name, code)
			done = len(code)
		case m.name == "%time":
			end := statementEnd(code, done)
			piece.Timed, err = k.appendGo(nil, name, code[:done], code[done:end])
			done = end
		case m.name == "%reset":
			k.Scope = cell.NewScope(k.Library)
		case m.name[0] == '%' && !slices.Contains(magicNames, m.name):
			err = fmt.Errorf("%s:%d: %w", name, 1+strings.Count(code[:m.start], "\n"), unknownMagic(m.name))
		}
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, piece)
	}
}

func (k *Checker) appendGo(pieces []Piece, name, before, code string) ([]Piece, error) {
	if strings.TrimSpace(code) == "" {
		return pieces, nil
	}
	code = placedAfter(before, code)
	checked, err := k.Scope.Check(name, code)
	if faults, ok := errors.AsType[cell.Errors](err); ok {
		return nil, k.advise(code, faults)
	}
	return append(pieces, Piece{Go: checked}), err
}
