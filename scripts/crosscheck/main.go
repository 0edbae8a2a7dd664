// Crosscheck type-checks the module for each GOOS/GOARCH that it is given. It
// finds a missing or wrong platform file in a tenth of a build's time.
package main

import (
	"fmt"
	"log"
	"os"
	"strings"

	"golang.org/x/tools/go/packages"
)

func main() {
	for _, target := range os.Args[1:] {
		goos, goarch, _ := strings.Cut(target, "/")
		config := &packages.Config{
			// With the syntax of dependencies, nothing has to be compiled.
			Mode: packages.NeedTypes | packages.NeedSyntax | packages.NeedImports | packages.NeedDeps,
			Env:  append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch),
		}
		loaded, err := packages.Load(config, "./...")
		if err != nil {
			log.Fatal(err)
		}
		if packages.PrintErrors(loaded) > 0 {
			log.Fatalf("the module does not compile for %s", target)
		}
		fmt.Println("ok", target)
	}
}
