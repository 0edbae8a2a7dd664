package simd

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"
)

// Level is a set of vector instructions.
type Level int

// The levels, from the narrowest to the widest.
const (
	Portable Level = iota
	NEON
	AVX2
	AVX512
)

var levelNames = []string{"portable", "neon", "avx2", "avx512"}

// String returns the level's name in GPNB_SIMD.
func (l Level) String() string { return levelNames[l] }

var active = choose(Supported(), os.Getenv("GPNB_SIMD"))

// Active returns the level in use: the widest that the processor supports and that the
// environment variable GPNB_SIMD allows.
func Active() Level { return active }

// Supported returns the levels that this processor can run, narrowest first.
func Supported() []Level {
	levels := []Level{Portable}
	if runtime.GOARCH == "arm64" {
		levels = append(levels, NEON)
	}
	if runtime.GOARCH == "amd64" && cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		levels = append(levels, AVX2)
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL {
			levels = append(levels, AVX512)
		}
	}
	return levels
}

// choose returns the widest supported level up to the named one. An unknown name sets no limit.
func choose(supported []Level, name string) Level {
	limit := Level(slices.Index(levelNames, strings.ToLower(name)))
	best := Portable
	for _, level := range supported {
		if limit < 0 || level <= limit {
			best = level
		}
	}
	return best
}
