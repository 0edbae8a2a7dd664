package gplib

import (
	"encoding/json"
	"fmt"
	"slices"
)

const groupsKind = "groups"

// savedGroups is the models of some groups in a file. docs/many-fits.md describes it.
type savedGroups struct {
	Kind     string       `json:"kind"`
	By       string       `json:"by"`
	Numeric  bool         `json:"numeric,omitempty"` // the names are numbers
	Warnings []string     `json:"warnings,omitempty"`
	Groups   []savedGroup `json:"groups"`
}

type savedGroup struct {
	Name   string       `json:"name"`
	Rows   int          `json:"rows"` // before any were dropped
	Error  string       `json:"error,omitempty"`
	Fitted *savedFitted `json:"fitted,omitempty"`
}

// savedFitted is a model, and what only its posterior could tell.
type savedFitted struct {
	Model        savedModel   `json:"model"`
	EvidenceKind EvidenceKind `json:"evidence_kind"`
	Warnings     []string     `json:"warnings,omitempty"`
	DF           float64      `json:"df,omitempty"`
	Seconds      float64      `json:"-"`
}

// Save writes all the models, with their data, to one file that [LoadGroups] opens.
func (g *Groups) Save(path string) error {
	text, err := json.Marshal(g.saved)
	if err != nil {
		return err
	}
	if int64(len(text)) > maxFileBytes-1000 {
		return fmt.Errorf("the groups take %s, and the limit for a file is %s; Select and save some at a time", byteCount(float64(len(text))), byteCount(maxFileBytes))
	}
	return writeArchive(path, text)
}

// LoadGroups opens what [Groups.Save] wrote. Nothing is fitted again.
//
// Options: [Term], [MeanFunc].
func LoadGroups(path string, opts ...Option) (*Groups, error) {
	s, err := newSettings("LoadGroups", opts, "Term", "MeanFunc")
	if err != nil {
		return nil, err
	}
	return load(path, func(text []byte) (*Groups, error) { return decodeGroups(text, s.shareable()) })
}

func decodeGroups(text []byte, given fitSettings) (*Groups, error) {
	var s savedGroups
	err := json.Unmarshal(text, &s)
	if err := checkDecoded(s.Kind, groupsKind, err); err != nil {
		return nil, err
	}
	first := slices.IndexFunc(s.Groups, func(g savedGroup) bool { return g.Fitted != nil })
	if first < 0 || slices.ContainsFunc(s.Groups, func(g savedGroup) bool {
		return g.Fitted != nil && len(g.Fitted.Model.Inputs) != len(s.Groups[first].Fitted.Model.Inputs)
	}) {
		return nil, damaged("its groups do not agree")
	}
	return newGroups(s, given)
}
