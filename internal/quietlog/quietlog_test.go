package quietlog_test

import (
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
