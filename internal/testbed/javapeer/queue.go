//go:build unix

package javapeer

import (
	"slices"
	"strconv"
	"time"
)

// Codec is the class name of a Redisson codec with a no-argument constructor.
type Codec string

// Java sees a value as a byte[] with ByteArrayCodec, and as a String otherwise.
const (
	StringCodec      Codec = "org.redisson.client.codec.StringCodec"
	ByteArrayCodec   Codec = "org.redisson.client.codec.ByteArrayCodec"
	Kryo5Codec       Codec = "org.redisson.codec.Kryo5Codec"
	JSONJacksonCodec Codec = "org.redisson.codec.JsonJacksonCodec"
	MsgPackCodec     Codec = "org.redisson.codec.MsgPackJacksonCodec"
	MarshallingCodec Codec = "org.redisson.codec.MarshallingCodec"

	SerializationCodec Codec = "org.redisson.codec.SerializationCodec"
	LZ4Codec           Codec = "org.redisson.codec.LZ4Codec"
	LZ4CodecV2         Codec = "org.redisson.codec.LZ4CodecV2"
	SnappyCodecV2      Codec = "org.redisson.codec.SnappyCodecV2"
	ZStdCodec          Codec = "org.redisson.codec.ZStdCodec"
)

// QueueOption changes how a queue is opened.
type QueueOption func(*queueSettings)

type queueSettings struct {
	codec    Codec
	transfer bool
}

// WithCodec chooses the codec. The default is [StringCodec].
func WithCodec(codec Codec) QueueOption {
	return func(s *queueSettings) { s.codec = codec }
}

// WithoutTransfer keeps the peer from ever moving the queue's due items.
func WithoutTransfer() QueueOption {
	return func(s *queueSettings) { s.transfer = false }
}

// Queue is an RDelayedQueue together with its destination, an RBlockingQueue.
// A Java exception fails the test that opened it. It is safe for concurrent use.
type Queue struct {
	tb   TB
	peer *Peer
	name string
}

// Open opens the named queue, which transfers until [Queue.Destroy]. It takes a
// TB of its own, so that subtests can share a peer.
func (p *Peer) Open(tb TB, name string, options ...QueueOption) *Queue {
	tb.Helper()
	set := queueSettings{codec: StringCodec, transfer: true}
	for _, option := range options {
		option(&set)
	}
	q := &Queue{tb: tb, peer: p, name: name}
	q.call("open", string(set.codec), strconv.FormatBool(set.transfer))
	return q
}

// Offer calls RDelayedQueue.offer.
func (q *Queue) Offer(value string, delay time.Duration) {
	q.tb.Helper()
	q.OfferAll([]string{value}, delay)
}

// OfferAll calls RDelayedQueue.offer for each value in turn.
func (q *Queue) OfferAll(values []string, delay time.Duration) {
	q.tb.Helper()
	q.call("offer", slices.Concat([]string{milliseconds(delay)}, values)...)
}

// Size calls RDelayedQueue.size.
func (q *Queue) Size() int {
	q.tb.Helper()
	size, err := strconv.Atoi(q.call("size")[0])
	if err != nil {
		q.tb.Fatalf("javapeer: size of %q: %v", q.name, err)
	}
	return size
}

// ReadAll calls RDelayedQueue.readAll.
func (q *Queue) ReadAll() []string {
	q.tb.Helper()
	return q.call("readAll")
}

// Contains calls RDelayedQueue.contains.
func (q *Queue) Contains(value string) bool {
	q.tb.Helper()
	return q.call("contains", value)[0] == "true"
}

// Remove calls RDelayedQueue.remove.
func (q *Queue) Remove(value string) bool {
	q.tb.Helper()
	return q.call("remove", value)[0] == "true"
}

// Peek calls RDelayedQueue.peek, which returns the oldest pending offer.
func (q *Queue) Peek() (value string, ok bool) {
	q.tb.Helper()
	return optional(q.call("peek"))
}

// Poll calls RDelayedQueue.poll, which removes the oldest pending offer.
func (q *Queue) Poll() (value string, ok bool) {
	q.tb.Helper()
	return optional(q.call("poll"))
}

// Destroy calls RDelayedQueue.destroy, on a queue that transfers.
func (q *Queue) Destroy() {
	q.tb.Helper()
	q.call("destroy")
}

// Put calls RBlockingQueue.put.
func (q *Queue) Put(value string) {
	q.tb.Helper()
	q.call("put", value)
}

// Take calls RBlockingQueue.take, and fails the test after a minute.
func (q *Queue) Take() string {
	q.tb.Helper()
	return q.call("take")[0]
}

// PollReady calls RBlockingQueue.poll. Redisson waits in whole seconds; a zero
// timeout does not wait.
func (q *Queue) PollReady(timeout time.Duration) (value string, ok bool) {
	q.tb.Helper()
	return optional(q.call("pollReady", milliseconds(timeout)))
}

func (q *Queue) call(operation string, args ...string) []string {
	q.tb.Helper()
	results, err := q.peer.call(slices.Concat([]string{operation, q.name}, args)...)
	if err != nil {
		q.tb.Fatalf("javapeer: %s on %q: %v", operation, q.name, err)
	}
	return results
}

func optional(results []string) (string, bool) {
	if len(results) == 0 {
		return "", false
	}
	return results[0], true
}

func milliseconds(d time.Duration) string { return strconv.FormatInt(d.Milliseconds(), 10) }
