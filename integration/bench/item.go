package main

import (
	"encoding/binary"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/rdelay/rdelay/compat"
)

const (
	queueName   = "bench"
	payloadSize = 64
	keyPrefix   = "order-"

	// distant is a delay that outlasts any trial.
	distant = time.Hour
)

var keys = compat.KeysOf(queueName)

// item is what a payload says: which one it is, and when it falls due.
type item struct {
	serial int
	due    time.Time
}

// pill stops the consumer that takes it. Interrupting a take could lose an item.
var pill = item{serial: -1}

func (it item) isPill() bool { return it.serial < 0 }

func (it item) key() string { return keyPrefix + strconv.Itoa(it.serial) }

func (it item) payload() []byte {
	payload := make([]byte, payloadSize)
	binary.BigEndian.PutUint64(payload, uint64(it.serial))
	binary.BigEndian.PutUint64(payload[8:], uint64(it.due.UnixMicro()))
	return payload
}

// parseItem reads a payload, or an entry, which ends with one.
func parseItem(raw []byte) item {
	payload := raw[len(raw)-payloadSize:]
	return item{
		serial: int(binary.BigEndian.Uint64(payload)),
		due:    time.UnixMicro(int64(binary.BigEndian.Uint64(payload[8:]))),
	}
}

// tag is Java's: a count of 8 and a random id. The serial seeds it, so none is kept.
func (it item) tag() []byte {
	return binary.BigEndian.AppendUint64([]byte{8}, rand.NewPCG(uint64(it.serial), 1).Uint64())
}

// entry is the item as Redisson would have stored it.
func (it item) entry() []byte {
	return compat.Entry{Tag: string(it.tag()), Payload: it.payload()}.Bytes()
}

// score is the due time in milliseconds, rounded up.
func (it item) score() int64 { return (it.due.UnixMicro() + 999) / 1000 }

// arrival is an item in a consumer's hands.
type arrival struct {
	item
	at time.Time
}

func (a arrival) lateness() time.Duration { return a.at.Sub(a.due) }
