package install_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/gpnb/gpnb/install"
)

func ExampleKernel() {
	prefix, err := os.MkdirTemp("", "environment")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(prefix)

	dir, err := install.Kernel(install.PrefixDir(prefix), install.DefaultName, "")
	if err != nil {
		log.Fatal(err)
	}
	inside, _ := filepath.Rel(prefix, dir)
	fmt.Println(filepath.ToSlash(inside))
	// Output: share/jupyter/kernels/gpnb
}
