package link

import (
	"strconv"
	"sync/atomic"
)

// tripwire stands in for one argument, and notes when go-redis encodes it. Until then
// Redis cannot have run the command. No error tells that by itself, since a Limiter,
// a hook, a dialer or a credentials provider may return any.
type tripwire struct {
	value   []byte
	encoded atomic.Bool
}

// setTripwire returns nil, and leaves the argument, if go-redis has its own way to encode it.
func setTripwire(arg *any) *tripwire {
	wire := new(tripwire)
	switch value := (*arg).(type) {
	case []byte:
		wire.value = value
	case string:
		wire.value = []byte(value)
	case int:
		wire.value = strconv.AppendInt(nil, int64(value), 10)
	case int64:
		wire.value = strconv.AppendInt(nil, value, 10)
	default:
		return nil
	}
	*arg = wire
	return wire
}

func (w *tripwire) MarshalBinary() ([]byte, error) {
	w.encoded.Store(true)
	return w.value, nil
}

// String is what tracing hooks show.
func (w *tripwire) String() string { return string(w.value) }

// explain marks the failure of a command that was never encoded.
func (w *tripwire) explain(err error) error {
	if w == nil || w.encoded.Load() {
		return err
	}
	return unsentError{err}
}
