package prelude

import (
	"encoding/json"
	"go/types"
)

// Doc returns the doc comment of a package name, a package-level object, a
// method or a field; or "" if it has none or is not of a listed package.
func Doc(obj types.Object) string {
	pkg, key := obj.Pkg(), obj.Name()
	switch obj := obj.(type) {
	case *types.PkgName:
		pkg, key = obj.Imported(), ""
	case *types.Func:
		if obj.Signature().Recv() != nil {
			key = owner(obj.Origin()) + "." + key
		}
	case *types.Var:
		if obj.IsField() {
			key = owner(obj.Origin()) + "." + key
		}
	}
	if pkg == nil {
		return ""
	}
	var comments map[string]string
	data, err := files.ReadFile(dataFile(pkg.Path(), ".json"))
	if err != nil || json.Unmarshal(data, &comments) != nil {
		return ""
	}
	return comments[key]
}

// owner returns the name of the type that declares a method or field.
func owner(member types.Object) string {
	if member.Pkg() == nil {
		return ""
	}
	scope := member.Pkg().Scope()
	for _, name := range scope.Names() {
		if t, ok := scope.Lookup(name).(*types.TypeName); ok && !t.IsAlias() && declares(t.Type(), member) {
			return name
		}
	}
	return ""
}

func declares(t types.Type, member types.Object) bool {
	found, path, _ := types.LookupFieldOrMethod(t, true, member.Pkg(), member.Name())
	if iface, ok := t.Underlying().(*types.Interface); ok {
		for m := range iface.ExplicitMethods() {
			if m == member {
				return true
			}
		}
		return false
	}
	return found == member && len(path) == 1
}
