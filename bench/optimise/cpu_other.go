//go:build !unix

package main

import "time"

var launch = time.Now()

// cpuTime has only the clock to go by.
func cpuTime() time.Duration { return time.Since(launch) }
