package progress

import "context"

type noticeKey struct{}

// WithNotices returns a context whose work tells notice why it is held up, as by a
// cluster's queue. Unlike updates, notices are few enough for a log, and no task hides them.
func WithNotices(ctx context.Context, notice func(string)) context.Context {
	return context.WithValue(ctx, noticeKey{}, notice)
}

// Notify sends a sentence to the context's listener, if it has one.
func Notify(ctx context.Context, text string) {
	if notice, ok := ctx.Value(noticeKey{}).(func(string)); ok {
		notice(text)
	}
}
