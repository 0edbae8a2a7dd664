package main

import "github.com/spf13/pflag"

func searchCommand(*pflag.FlagSet) action { return nil }
