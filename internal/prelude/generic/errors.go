package generic

import "errors"

func ErrorsAsType[E error](err error) (target E, ok bool) {
	ok = errors.As(err, any(&target))
	return target, ok
}
