package quietlog_test

import (
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rdelay/rdelay/internal/quietlog"
)

func TestRepeatsAreCountedNotLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		log := quietlog.New(slog.New(slog.NewTextHandler(&out, &slog.HandlerOptions{
			ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
				if attr.Key == slog.TimeKey || attr.Key == slog.LevelKey {
					return slog.Attr{}
				}
				return attr
			},
		})))
		a, b := log.With("queue", "a"), log.With("queue", "b")
		for range 61 {
			a.Warn("down")
			time.Sleep(time.Second)
		}
		b.Warn("down")
		a.Warn("full")

		want := "msg=down queue=a\nmsg=down queue=a repeats=59\nmsg=down queue=b\nmsg=full queue=a\n"
		if out.String() != want {
			t.Errorf("logged:\n%swant:\n%s", &out, want)
		}
	})
}

func TestANewCauseShowsInAFloodOfAnother(t *testing.T) {
	var out strings.Builder
	log := quietlog.New(slog.New(slog.NewTextHandler(&out, nil)))
	log.Warn("failed", "error", errors.New("the lease expired"))
	for n := range 1000 {
		log.Warn("failed", "id", n, "error", fmt.Errorf("close order-%d: no such table", n))
	}
	log.Warn("failed", "error", errors.New("status 500"))
	log.Warn("failed", "error", errors.New("status 429"))
	for text, want := range map[string]int{"lease expired": 1, "no such table": 4, "status 500": 1, "status 429": 1} {
		if got := strings.Count(out.String(), text); got != want {
			t.Errorf("%q shows %d times, want %d", text, got, want)
		}
	}

	out.Reset()
	for n := range 100 {
		log.Warn("unlike", "error", errors.New(strings.Repeat("x", n+1)))
	}
	if lines := strings.Count(out.String(), "\n"); lines != 31 {
		t.Errorf("errors that all differ took %d lines", lines)
	}
}
