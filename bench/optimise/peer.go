package main

import (
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"sync"
)

// A request asks peer.py for one search, after the trials X and Y.
type request struct {
	Method                           string
	Space                            []side
	Objectives, Limits, Budget, Seed int
	Noisy                            bool
	Reference                        []float64
	X, Y                             [][]float64
}

type side struct {
	Lo, Hi     float64
	Log, Whole bool
	Choices    int
}

// A reply has a point to evaluate, or else ends the search.
type reply struct {
	X       []float64
	Best    []float64
	Seconds float64
}

// A server is peer.py, which ends when its input does.
type server struct {
	in  *json.Encoder
	out *json.Decoder
}

var peer = sync.OnceValue(func() server {
	cmd := exec.Command(*python, "bench/optimise/peer.py")
	cmd.Stderr = os.Stderr
	cmd.Env = append(os.Environ(), "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1")
	// Otherwise glibc returns each large tensor to the system, which costs BoTorch a fifth of its time.
	cmd.Env = append(cmd.Env, "MALLOC_MMAP_MAX_=0", "MALLOC_TRIM_THRESHOLD_=4000000000")
	s := server{in: json.NewEncoder(must(cmd.StdinPipe())), out: json.NewDecoder(must(cmd.StdoutPipe()))}
	check(cmd.Start())
	return s
})

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func (s server) serve(r request, f func([]float64) []float64) reply {
	check(s.in.Encode(r))
	for {
		var next reply
		check(s.out.Decode(&next))
		if next.X == nil {
			return next
		}
		check(s.in.Encode(f(next.X)))
	}
}
