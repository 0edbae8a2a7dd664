package notebooks_test

import (
	"fmt"
	"log"
	"os"

	"github.com/gpnb/gpnb/notebooks"
)

func ExampleCopy() {
	dir, err := os.MkdirTemp("", "course")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	copied, kept, err := notebooks.Copy(dir)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(copied[0], len(kept))
	// Output: 00-tour.ipynb 0
}
