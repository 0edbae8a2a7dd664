//nolint:staticcheck,ineffassign,unused,unparam,unconvert,errorlint // odd code is what is tested
package cell_test

import (
	"sync"
	"testing"
)

func TestChannels(t *testing.T) {
	likeGo(t, func() {
		values := make(chan any, 2)
		var send chan<- any = values
		send <- nil
		send <- [2]int{1, 2}
		close(send)
		for v := range values {
			out(v)
		}
		v, ok := <-values
		out(v, ok)
		try(func() { send <- 1 })
	})
}

func TestSelectInManyGoroutines(t *testing.T) {
	likeGo(t, func() {
		sums := make([]int, 4)
		var wg sync.WaitGroup
		for i := range sums {
			wg.Go(func() {
				own, never := make(chan int, 1), chan int(nil)
				for range 20 {
					var got [1]int
					select {
					case own <- i:
					case got[0] = <-own:
						sums[i] += got[0]
					case <-never:
						panic("received from nil")
					}
				}
				select {
				case n, ok := <-own:
					out(n, ok)
				default:
					sums[i]++
				}
			})
		}
		wg.Wait()
		out(sums)
	})
}
