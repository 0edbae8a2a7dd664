package dsl_test

import (
	"fmt"
	"log"

	"github.com/gpnb/gpnb/dsl"
)

func ExampleOperands() {
	sum, err := dsl.Parse("se*periodic + noise")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dsl.Operands(sum))
	// Output: [se*periodic noise]
}

func ExampleWalkTerms() {
	sum, err := dsl.Parse("se[day]*iid[id] + noise")
	if err != nil {
		log.Fatal(err)
	}
	dsl.WalkTerms(sum, func(t *dsl.Term) { fmt.Println(t.Name, t.Columns) })
	// Output:
	// se [day]
	// iid [id]
	// noise []
}

func ExampleWalk() {
	f, err := dsl.ParseFormula("a*exp(-t/s) where a, s")
	if err != nil {
		log.Fatal(err)
	}
	dsl.Walk(f.Body, func(n dsl.Node) bool {
		if name, ok := n.(*dsl.Name); ok {
			fmt.Print(name, " ")
		}
		return true
	})
	// Output: a t s
}

func ExampleParseSpace() {
	space, err := dsl.ParseSpace("heat in [20,100], solvent in {water, ethanol}")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(space[0].Name, space[0].Hi, space[1].Choices)
	// Output: heat 100 [water ethanol]
}

func ExampleParseGoals() {
	goals, err := dsl.ParseGoals("min cost, purity >= 0.95")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(goals[0].Sense == dsl.Min, goals[1].Allows(0.9))
	// Output: true false
}
