package machine

import (
	"reflect"
	"sync"
	"sync/atomic"
)

// Unlocking what is not locked is a fatal error. These make it a panic.

func unlocker[L sync.Locker](l L) {
	mustBeHeld(l)
	l.Unlock()
}

// mustBeHeld panics if l is a mutex of package sync that could not be unlocked.
func mustBeHeld(l sync.Locker) {
	switch mu := l.(type) {
	case *sync.Mutex:
		if mu.TryLock() {
			mu.Unlock()
			panic(plainError("sync: unlock of unlocked mutex"))
		}
	case *sync.RWMutex:
		if mu.TryRLock() { // which only a writer prevents
			mu.RUnlock()
			panic(plainError("sync: Unlock of unlocked RWMutex"))
		}
	}
}

// A readLock is the reader's side of a mutex.
type readLock struct{ mu *sync.RWMutex }

func (l readLock) Lock() { l.mu.RLock() }

// Unlock makes the test that RUnlock makes, on the mutex's own count: nothing public
// tells a writer that holds the lock from one that is waiting for a reader.
func (l readLock) Unlock() {
	const writer = -1 << 30 // is added to the count
	field := reflect.ValueOf(l.mu).Elem().FieldByName("readerCount")
	readers := (*atomic.Int32)(field.Addr().UnsafePointer()).Load()
	if readers == 0 || readers == writer {
		panic(plainError("sync: RUnlock of unlocked RWMutex"))
	}
	l.mu.RUnlock()
}
