package handle

import (
	"fmt"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/indexer"
	"github.com/rdelay/rdelay/internal/store"
)

// CheckKey refuses an offer key that is empty or too long.
func CheckKey(key string) error {
	if key == "" || len(key) > store.MaxNameSize {
		return fault.Invalid("a key needs 1 to %d bytes, not %d", store.MaxNameSize, len(key))
	}
	return nil
}

// SetKeyFunc takes a user's func(T) string, before the queue is in use.
func (q *Queue[T]) SetKeyFunc(keyFunc any) error {
	var ok bool
	if q.keyFunc, ok = keyFunc.(func(T) string); !ok {
		return fault.Invalid("WithKeyFunc needs a %T for this queue, not a %T", q.keyFunc, keyFunc)
	}
	return nil
}

// StartIndexer gives keys to the pending items of other producers, until the Scope closes.
func (q *Queue[T]) StartIndexer() (err error) {
	q.Indexer, err = indexer.Start(indexer.Config{Store: q.Store, Scope: q.Scope, Log: q.Log, KeyOf: q.keyOfPayload})
	return err
}

func (q *Queue[T]) keyOfPayload(payload []byte) (string, error) {
	value, err := q.Decode(payload)
	if err != nil {
		return "", err
	}
	key, err := q.KeyOf(value)
	if err != nil {
		q.Log.Warn("a pending item gets no key", "error", err)
	}
	return key, nil
}

// HasKeyFunc reports whether the queue works out keys from values.
func (q *Queue[T]) HasKeyFunc() bool { return q.keyFunc != nil }

// KeyOf returns a value's key, which is empty without a key function. If that panics
// or returns a bad key, the error is ErrInvalid.
func (q *Queue[T]) KeyOf(value T) (key string, err error) {
	if q.keyFunc == nil {
		return "", nil
	}
	defer func() {
		if cause := recover(); cause != nil {
			key, err = "", fault.Invalid("the key function panicked: %v", cause)
		}
	}()
	key = q.keyFunc(value)
	if err := CheckKey(key); err != nil {
		return "", fmt.Errorf("%w, from the key function", err)
	}
	return key, nil
}
