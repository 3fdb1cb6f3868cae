package web_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/web"
	"github.com/rdelay/rdelay/delayed"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// ready puts payloads on a queue's ready list.
func (s *site) ready(queue string, n int, payload func(i int) string) {
	payloads := make([]any, n)
	for i := range payloads {
		payloads[i] = payload(i)
	}
	te.OK(s.t, s.Redis.RPush(s.Ctx, queue, payloads...).Err())
	te.OK(s.t, s.queue(queue).Register(s.Ctx))
}

func (r response) isFile(suffix string) response {
	r.site.t.Helper()
	if got := r.header.Get("Content-Disposition"); !strings.HasSuffix(got, suffix+`"`) {
		r.site.t.Fatalf("got the file %q, want one that ends in %s: %.1000s", got, suffix, r.text())
	}
	return r
}

func TestTheCSVIsReadableAndCanBeImported(t *testing.T) {
	s := newSite(t, web.Options{})
	s.header.Set("Cookie", "rdelay-zone=Asia/Shanghai")
	id := s.offerAt("q", "\x03=order-4\xb2", time.Date(2100, 1, 5, 1, 0, 0, 0, time.UTC), delayed.WithKey("k"))
	s.ready("q", 1, func(int) string { return "due" })
	file := s.get("queue?queue=q").follow(`id="csv"`).isFile(".csv")
	te.Equal(t, "the cells", te.Must(csv.NewReader(strings.NewReader(file.body)).ReadAll()), [][]string{
		{"state", "id", "time", "key", "attempts", "error", "codec", "payload", "payload_base64"},
		{"pending", id, "2100-01-05T09:00:00.000+08:00", "k", "0", "", "kryo", "'=order-42", "Az1vcmRlci00sg=="},
	})
	te.Must(s.queue("copy").Import(s.Ctx, strings.NewReader(s.get("export?queue=q&format=csv").body), admin.ImportOptions{}))
	te.Equal(t, "imported", append(s.payloads("copy", admin.StatePending), s.payloads("copy", admin.StateReady)...), []string{"\x03=order-4\xb2", "due"})
}

func TestADownloadSaysWhatItWouldLack(t *testing.T) {
	s := newSite(t, web.Options{})
	// One file fits in memory. The other has begun long before its last item is read.
	for queue, padding := range map[string]int{"small": 1, "large": 27_000} {
		s.ready(queue, 41, func(i int) string {
			if i == 40 {
				return `{"n":"text"}`
			}
			return fmt.Sprintf(`{"n":%d,"padding":"%s"}`, i, strings.Repeat("x", padding))
		})
		for format, lines := range map[string]int{"csv": 41, "jsonl": 42} {
			address := "export?state=ready&queue=" + queue + "&format=" + format
			file := s.get(address+"&where=value.n+>%3D+0").says(http.StatusConflict, "1 item could not be read", "Download only 40 matching items").
				follow(`id="again"`).isFile("-without-1-unreadable." + format)
			te.Equal(t, "lines", strings.Count(file.body, "\n"), lines)
			s.get(address+"&where=value.m+!%3D+1").says(http.StatusBadRequest, "has value.m; check the spelling", "No file was downloaded")
		}
	}
	s.get("export?state=ready&queue=small&where=value.m+==+1").says(http.StatusBadRequest, "has value.m")
}

func TestAFailedDownloadWaitsForTheViewer(t *testing.T) {
	s := newSite(t, web.Options{Queues: []string{"q"}})
	id := s.offer("q", "a")[0]
	s.Client.Close()
	for _, address := range []string{"export?queue=q", "export?format=csv&queue=q", "payload?id=" + id + "&queue=q"} {
		page := s.get(address).says(http.StatusServiceUnavailable, "Try again")
		te.Equal(t, "the button", page.find(`id="again"[^>]* href="./(.*?)"`), address)
		te.Equal(t, "refreshes", page.findAll(`(data-refresh="[^"]|http-equiv)`), nil)
	}
}
