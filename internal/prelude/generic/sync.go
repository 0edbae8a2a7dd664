package generic

import "sync"

func SyncOnceValue[T any](f func() T) func() T {
	var v T
	once := sync.OnceFunc(func() { v = f() })
	return func() T { once(); return v }
}

func SyncOnceValues[T1, T2 any](f func() (T1, T2)) func() (T1, T2) {
	var a T1
	var b T2
	once := sync.OnceFunc(func() { a, b = f() })
	return func() (T1, T2) { once(); return a, b }
}
