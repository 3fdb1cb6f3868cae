package link

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

// onSocket runs a test on a socket and its peer, with a clock that moves only while both wait.
func onSocket(t *testing.T, test func(t *testing.T, conn, peer net.Conn, drop func())) {
	synctest.Test(t, func(t *testing.T) {
		life, drop := context.WithCancel(t.Context())
		defer drop()
		near, peer := net.Pipe()
		defer peer.Close()
		dial := func(context.Context, string, string) (net.Conn, error) { return near, nil }
		conn, err := socketHook{life: life, silence: ReplyTimeout}.DialHook(dial)(t.Context(), "", "")
		must(t, err)
		defer conn.Close()
		test(t, conn, peer, drop)
	})
}

func wantTimeout(t *testing.T, after time.Duration, transfer func([]byte) (int, error)) {
	t.Helper()
	start := time.Now()
	if _, err := transfer([]byte{0}); !errors.Is(err, os.ErrDeadlineExceeded) || time.Since(start) != after {
		t.Errorf("got %v after %v, want a timeout after %v", err, time.Since(start), after)
	}
}

func TestASlowTransferIsNoSilence(t *testing.T) {
	const chunks = 20
	slowly := func(transfer func([]byte) (int, error)) {
		for range chunks {
			time.Sleep(ReplyTimeout - time.Millisecond)
			_, _ = transfer(make([]byte, writeChunk)) // the other end reports a failure
		}
	}
	onSocket(t, func(t *testing.T, conn, peer net.Conn, _ func()) {
		data := make([]byte, chunks*writeChunk)
		go slowly(peer.Write)
		_, err := io.ReadFull(conn, data)
		must(t, err)
		go slowly(peer.Read)
		_, err = conn.Write(data)
		must(t, err)
	})
}

func TestSilenceTimesOutOnceAndForAll(t *testing.T) {
	onSocket(t, func(t *testing.T, conn, _ net.Conn, _ func()) {
		wantTimeout(t, ReplyTimeout, conn.Write)
		wantTimeout(t, ReplyTimeout, conn.Read)
		wantTimeout(t, 0, conn.Read)
	})
}

func TestAReplyMayWaitForBuffersToDrain(t *testing.T) {
	onSocket(t, func(t *testing.T, conn, peer net.Conn, _ func()) {
		go io.Copy(io.Discard, peer) //nolint:errcheck // it ends with the test
		_, err := conn.Write(make([]byte, 10*slowestLink))
		must(t, err)
		wantTimeout(t, ReplyTimeout+10*time.Second, conn.Read)
	})
}

func TestAnEarlierDeadlineHoldsAndSpoilsNothing(t *testing.T) {
	onSocket(t, func(t *testing.T, conn, _ net.Conn, _ func()) {
		must(t, conn.SetDeadline(time.Now().Add(time.Second)))
		wantTimeout(t, time.Second, conn.Read)
		must(t, conn.SetDeadline(time.Time{}))
		wantTimeout(t, ReplyTimeout, conn.Read)
	})
}

func TestClosingTheLinkEndsARead(t *testing.T) {
	onSocket(t, func(t *testing.T, conn, _ net.Conn, drop func()) {
		time.AfterFunc(time.Second, drop)
		if _, err := conn.Read([]byte{0}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("got %v", err)
		}
	})
}
