package partial

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyInterruptedWorkLeavesAResult(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		ctx, collector := Collect(ctx)

		complete := Begin(ctx)
		complete.Keep("complete")
		complete.End()

		stuck := Begin(ctx)
		stuck.Keep("first")
		stuck.Keep("latest")

		empty, slow := Begin(ctx), Begin(ctx)
		interrupt()
		empty.End()
		go func() {
			defer slow.End()
			time.Sleep(time.Second)
			slow.Keep("slow")
		}()

		got := collector.Results(2 * time.Second)
		if !slices.Equal(got, []any{"latest", "slow"}) {
			t.Errorf("got %v", got)
		}
	})
}
