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

func ExampleRemoveKernel() {
	dataDir, err := os.MkdirTemp("", "jupyter")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dataDir)

	if _, err := install.Kernel(dataDir, "mine", ""); err != nil {
		log.Fatal(err)
	}
	name := install.OwnName(dataDir)
	if _, err := install.RemoveKernel(dataDir, name); err != nil {
		log.Fatal(err)
	}
	fmt.Println(name, install.OwnName(dataDir))
	// Output: mine gpnb
}
