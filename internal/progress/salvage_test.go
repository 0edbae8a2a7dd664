package progress

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnInterruptStopsSalvagingWorkFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parent, interrupt := context.WithCancel(t.Context())
		cell, release := WithGrace(parent, time.Second)
		defer release()
		work, end := Salvage(cell)
		interrupt()
		<-work.Done()
		end()
		synctest.Wait()
		if cell.Err() != nil {
			t.Error("the cell had no grace")
		}
		if next, _ := Salvage(cell); next.Err() == nil {
			t.Error("more work could start after the interrupt")
		}
		began := time.Now()
		if <-cell.Done(); time.Since(began) != time.Second {
			t.Errorf("the grace lasted %v", time.Since(began))
		}
	})
}

func TestOtherWorkGetsNoGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parent, interrupt := context.WithCancel(t.Context())
		cell, release := WithGrace(parent, time.Second)
		defer release()
		_, end := Salvage(cell)
		end()
		interrupt()
		if synctest.Wait(); cell.Err() == nil {
			t.Error("the cell goes on")
		}
	})
}
