package cell_test

import "testing"

func TestUnchangedTypesStand(t *testing.T) {
	const types = "import \"time\"\nconst n = 2\ntype (\n Row [n]time.Duration\n List struct{ row Row; next *List }\n)\n"
	play(t,
		step{types + "func (List) String() string { return \"list\" }", ""},
		step{"func size(l List) int { return len(l.row) }\nList{}", "list"},
		step{types + "size(List{})", "2"},
		step{"List{}", "{[0 0] <nil>}"}, // the method was deleted from the type's cell
		step{"const n = 3", ""},
		step{"type Row [n]time.Duration\ntype List struct{ row Row; next *List }\nlen(List{}.row)", "warning: List has changed, so List.String, size still use the old List; run their cells again\n3"},
		step{"size(List{})", "error: cannot use"},
	)
}

func TestUnchangedGenericTypesStand(t *testing.T) {
	const stack = "type S[T any] []T\nfunc (s S[T]) Top() T { return s[0] }\n"
	play(t,
		step{stack + "s := S[int]{4}", ""},
		step{stack + "s = S[int]{5}; s.Top()", "5"},
		step{stack + "func (s S[T]) Len() int { return len(s) }\nS[int]{}.Len() + s.Top()", "5"},
	)
}
