package session

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gpnb/gpnb/internal/progress"
)

func TestOnlyLongWorkDrawsABar(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out transcript
		ctx, end := withProgress(t.Context(), &out)
		work := func(d time.Duration) {
			progress.Report(ctx, progress.Update{Task: "fitting", Fraction: 0.5, Detail: "good"})
			time.Sleep(d)
			progress.Report(ctx, progress.Update{Done: true})
		}
		for range 3 {
			work(900 * time.Millisecond)
		}
		work(1300 * time.Millisecond)
		work(1100 * time.Millisecond)
		end()
		work(time.Minute)

		const bar = "fitting [==========          ] 50%, 1s, good"
		if want := strings.ReplaceAll("<B>{B}{}{B}{}", "B", bar); out.String() != want {
			t.Errorf("got  %s\nwant %s", &out, want)
		}
	})
}

func TestProgressTextStaysText(t *testing.T) {
	page := string(progressForms(progress.Update{Task: "<a>", Fraction: 7, Detail: "<b>\n<b>"}, 0)["text/html"])
	if strings.Contains(page, "<a>") || strings.Contains(page, "<b>") || !strings.Contains(page, `value="100"`) {
		t.Errorf("got %s", page)
	}
}
