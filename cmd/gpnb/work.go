package main

import "github.com/spf13/pflag"

func workCommand(*pflag.FlagSet) action { return nil }
