//go:build !amd64

package simd

// These are never called: no level from AVX2 up is supported here.

func expAVX([]float64, []float64, bool)                                { panic(noAVX) }
func log1pAVX([]float64, []float64, bool)                              { panic(noAVX) }
func sinCyclesAVX([]float64, []float64, bool)                          { panic(noAVX) }
func cosCyclesAVX([]float64, []float64, bool)                          { panic(noAVX) }
func sqrtAVX([]float64, []float64, bool)                               { panic(noAVX) }
func mulAVX([]float64, []float64, []float64, bool)                     { panic(noAVX) }
func divAVX([]float64, []float64, []float64, bool)                     { panic(noAVX) }
func mulAddAVX([]float64, []float64, []float64, bool)                  { panic(noAVX) }
func affineAVX([]float64, float64, []float64, float64, bool)           { panic(noAVX) }
func axpyAVX([]float64, float64, []float64, bool)                      { panic(noAVX) }
func axpbyAVX([]float64, float64, []float64, float64, []float64, bool) { panic(noAVX) }
func addSqDiffAVX([]float64, float64, []float64, bool)                 { panic(noAVX) }
func sumAVX([]float64, bool) float64                                   { panic(noAVX) }
func dotAVX([]float64, []float64, bool) float64                        { panic(noAVX) }
func dot3AVX([]float64, []float64, []float64, bool) float64            { panic(noAVX) }
func dotSqDiffAVX([]float64, float64, []float64, bool) float64         { panic(noAVX) }

const noAVX = "simd: AVX is only available on amd64"
