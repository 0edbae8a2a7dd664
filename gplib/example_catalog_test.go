package gplib_test

import (
	"fmt"

	gp "github.com/gpnb/gpnb/gplib"
)

func ExampleLikelihoods() {
	for _, l := range gp.Likelihoods() {
		if l.Classes {
			fmt.Println(l.Name)
		}
	}
	// Output:
	// probit
	// logit
	// softmax
}

func ExampleFunctions() {
	first := gp.Functions()[0]
	fmt.Println(first.Name, first.Args, first.Doc)
	// Output: exp [x] e to the power x
}

func ExampleMeans() {
	for _, m := range gp.Means() {
		if m.ReadsColumns {
			fmt.Println(m.Name)
		}
	}
	// Output:
	// linear
	// quadratic
}

func ExampleMethods() {
	fmt.Println(gp.Methods())
	// Output: [auto exact statespace grouped sparse vecchia laplace ep variational]
}

func ExampleTransforms() {
	fmt.Println(gp.Transforms())
	// Output: [log sqrt logit boxcox]
}
