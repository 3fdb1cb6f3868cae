package web_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/web"
	"github.com/rdelay/rdelay/blocking"
	"github.com/rdelay/rdelay/blocking/worker"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/compat/kryo"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var changing = web.Options{AllowChanges: true}

func TestABulkActionTouchesOnlyWhatItCounted(t *testing.T) {
	s := newSite(t, web.Options{AllowChanges: true, User: func(*http.Request) string { return "ann" }})
	ids := s.offer("q", "red-1", "green", "red-2", "red-3")
	question := s.post("select?queue=q&contains=red&scope=all", "action", "cancel").says(200, "Cancel 3 pending items?", "red-2")
	te.Equal(t, "before the answer", len(s.payloads("q", admin.StatePending)), 4)

	s.offerAt("q", "red-4", time.Now().Add(2*time.Hour))
	s.post("select?queue=q&scope=ticked", "action", "release", "id", ids[0]).confirm().says(200, "Released 1 item")
	for range 2 { // the second time, as after a double click, does nothing
		question.confirm().says(200, "Cancelled 2 items", "1 item had already gone")
	}
	te.Equal(t, "pending", s.payloads("q", admin.StatePending), []string{"green", "red-4"})
	te.Equal(t, "ready", s.payloads("q", admin.StateReady), []string{"red-1"})
	te.Equal(t, "changes logged", strings.Count(s.Log(), "change made"), 2)
	s.AwaitLog("action=cancel queue=q user=ann")
	s.AwaitLog("changed=2 gone=1 left=0")

	s.post("select?queue=q&scope=ticked", "action", "cancel", "id", ids[0]).says(200, "Nothing was changed", "1 item had already gone")
}

func TestNothingIsReleasedUnderAGuessedName(t *testing.T) {
	s := newSite(t, changing)
	s.offer("{q}", "a")
	te.OK(t, s.Client.Close()) // after which, without its record, the queue is as Java leaves it
	te.OK(t, s.Redis.Del(s.Ctx, "rdelay:queue:{q}").Err())
	s.Client = s.NewClient(s.Redis)
	s = serve(t, s.Env, changing)

	page := s.get("queue?queue=q").says(200, "The name is in doubt", "It is q", "It is {q}")
	s.post("select?queue=q&scope=all", "action", "release").says(409, "in doubt", "Nothing was changed")
	s.post("offer?queue=q", "payload", "b").says(409, "in doubt")
	braced := s.post(page.findAll(`action="(./register.*?)"`)[1]).says(200)
	s.post(braced.find(`class="all" method="post" action="(.*?)"`), "action", "release").confirm().says(200, "Released 1 item")
	te.Equal(t, "ready", s.payloads("{q}", admin.StateReady), []string{"a"})
	s.get("queue?queue=q").says(404, "another name")
	s.post("register?queue=q").says(404, "another name")
}

func TestAPlainListOpensOnlyIfTheOptionsNameIt(t *testing.T) {
	s := newSite(t, changing)
	s.offer("q", "a")
	te.OK(t, s.Redis.RPush(s.Ctx, "sessions", "secret").Err())
	for _, address := range []string{"queue?queue=sessions&state=ready", "export?queue=sessions", "queue?queue=redisson_delay_queue:{q}"} {
		s.get(address).says(404, "No such queue")
	}
	s.post("register?queue=sessions").says(404, "No such queue")
	serve(t, s.Env, web.Options{Queues: []string{"sessions"}}).get("queue?queue=sessions&state=ready").says(200, "secret")
}

func TestGoingBackChangesNothing(t *testing.T) {
	s := newSite(t, changing)
	s.offer("q", "a")
	question := s.post("select?queue=q&scope=all", "action", "cancel")
	s.post(question.find(`formaction="(.*?)"`)).says(200, "All 1 pending item")
	question.confirm().says(200, "Nothing was changed")

	s.post("select?queue=q&scope=ticked", "action", "cancel").says(400, "No item was ticked")
	s.post("select?queue=q", "action", "cancel").says(400)
	s.post("select?queue=q&scope=all", "action", "purge").says(400, "not an action on a pending item")
	s.post("confirm?task=other").says(404, "No such action")
	te.Equal(t, "pending", s.payloads("q", admin.StatePending), []string{"a"})
}

func TestReschedule(t *testing.T) {
	s := newSite(t, changing)
	s.header.Set("Cookie", "rdelay-zone=Asia/Shanghai")
	s.offer("q", "a", "b")
	move := func(fields ...string) (due []string) {
		question := s.post("select?queue=q&scope=all", "action", "reschedule")
		question.confirm("mode", "at", "when", "soon").says(400, `"soon" is not a time`)
		result := question.confirm(fields...)
		if fields[1] != "at" {
			result = result.says(200, "Old times", "New times").confirmTimes(fields...)
		}
		result.says(200, "Rescheduled 2 items", "Old times", "New times")
		for item, err := range s.queue("q").Items(s.Ctx, admin.StatePending) {
			due = append(due, te.Must(item, err).Time.UTC().Format("Jan 2 15:04"))
		}
		return due
	}
	te.Equal(t, "at", move("mode", "at", "when", "2100-01-05 09:00", "spread", "1h"), []string{"Jan 5 01:00", "Jan 5 01:30"})
	te.Equal(t, "later", move("mode", "later", "when", "2d"), []string{"Jan 7 01:00", "Jan 7 01:30"})
	te.Equal(t, "earlier", move("mode", "earlier", "when", "15m"), []string{"Jan 7 00:45", "Jan 7 01:15"})
}

func TestDeadLetters(t *testing.T) {
	s := newSite(t, changing)
	te.OK(t, s.Redis.RPush(s.Ctx, "q", "a", "b").Err())
	ctx, stop := context.WithCancel(s.Ctx)
	done := make(chan error)
	go func() {
		done <- worker.Run(ctx, te.Must(blocking.Open(ctx, s.Client, "q", compat.String())), func(_ context.Context, m worker.Message[string]) error {
			return worker.NoRetry(errors.New("<b>no</b> " + m.Value))
		})
	}()
	s.Await("both are dead", func() bool { return te.Must(s.queue("q").Stats(s.Ctx)).Dead == 2 })
	stop()
	te.OK(t, <-done)

	item := s.get("queue?queue=q&state=dead&error=/b>+b").follow(`class="row"`).says(200, "Last error", "<b>no</b> b")
	te.Equal(t, "attempts", item.find(`id="attempts">(.*?)<`), "1")
	s.post(item.find(`action="(./select.*?)"`), "action", "send-back", "id", item.find(`id="id">(.*?)<`)).confirm().says(200, "Sent back 1 item")
	s.post("select?queue=q&state=dead&scope=all", "action", "purge").says(200, "Purge 1 dead letter?").confirm().says(200, "Purged 1 item")
	te.Equal(t, "dead", s.payloads("q", admin.StateDead), nil)
	te.Equal(t, "ready", s.payloads("q", admin.StateReady), []string{"b"})
}

func TestPauseAndResume(t *testing.T) {
	s := newSite(t, changing)
	s.get("queue?queue=q").says(200, "Pause workers")
	s.post("pause?queue=q").says(200, "Paused. Workers finish", "Resume workers")
	te.Equal(t, "paused", te.Must(s.queue("q").Stats(s.Ctx)).Paused, true)
	s.post("resume?queue=q").says(200, "Resumed", "Pause workers")
	te.Equal(t, "paused", te.Must(s.queue("q").Stats(s.Ctx)).Paused, false)
	s.AwaitLog("action=resume queue=q")
}

func TestOffer(t *testing.T) {
	s := newSite(t, changing)
	offer := func(fields ...string) response {
		return s.post("offer?queue=q", append(fields, "payload", "one\r\ntwo", "mode", "in", "when", "1h", "key", "k")...)
	}
	te.Equal(t, "the proposal for a new queue", s.get("new?queue=q").find(`<option value="" selected>(.*?)<`), "Choose…")
	offer().says(400, "format is not known", "one two")
	offer("codec", "kryo").says(200, "The item was offered", "one two", "kryo")
	te.Equal(t, "stored", s.payloads("q", admin.StatePending), []string{string(te.Must(kryo.New[string]().Encode("one\ntwo")))})
	te.Equal(t, "the proposed codec", s.get("new?queue=q").find(`<option selected>(.*?)<`), "kryo")

	offer().says(400, "Tick the box to replace it", "one two")
	offer("when", "later").says(400, `"later" is not a delay`)
	offer("mode", "at", "when", "2020-01-05 09:00").says(400, "2020-01-05 09:00:00 UTC has passed")
	offer("mode", "at", "when", "2027010509").says(400, "for the date, write 2027-01-05 09:00")
	offer("codec", "morse").says(400, "morse")
	offer("codec", "text", "class", "com.shop.Order").says(400, "stores no objects")
	offer("codec", "text").says(400, "kryo of java.lang.String, and this is text")
	offer("codec", "kryo-references").says(400, "codec is kryo, not kryo-references")
	offer("payload", strings.Repeat("x", 5<<20)).says(413, "rdelay offer")
	offer("replace", "yes").says(200, "The item was offered")
	te.Equal(t, "replaced", s.payloads("q", admin.StatePending), []string{string(te.Must(kryo.New[string]().Encode("one\ntwo")))})
}

func TestTheOfferFormWarnsOfAMissingClass(t *testing.T) {
	s := newSite(t, changing)
	s.offer("orders", `{"@class":"com.shop.Order","id":7}`)
	s.get("new?queue=orders").says(200, "cannot be offered here", "com.shop.Order", "from a classpath")
	s.offer("ids", string(te.Must(kryo.New[int64]().Encode(7))))
	te.Equal(t, "warnings for a class of the JDK", s.get("new?queue=ids").says(200).findAll(`class="note warning">(.*?)</p>`), nil)
}

var changes = []string{"select?scope=all&", "confirm?", "stop?", "drop?", "follow-up?", "pause?", "resume?", "stop-repeat?", "offer?"}

func TestReadOnlyByDefault(t *testing.T) {
	s := newSite(t, web.Options{})
	s.offer("q", "a")
	for _, address := range changes {
		s.post(address+"queue=q", "action", "cancel").says(403, "--allow-changes")
	}
	page := s.get("queue?queue=q").says(200, "Read-only")
	te.Equal(t, "buttons", append(page.findAll(`name="action" value="(.*?)"`), page.follow(`class="row"`).findAll(`name="action" value="(.*?)"`)...), nil)
}

func TestChangesAreSameSitePosts(t *testing.T) {
	s := newSite(t, changing)
	for _, address := range changes {
		s.header = http.Header{}
		s.get(address + "queue=q").says(405)
		for _, header := range []http.Header{{"Sec-Fetch-Site": {"cross-site"}}, {"Sec-Fetch-Site": {"same-site"}}, {"Origin": {"http://other.example"}}} {
			s.header = header
			s.post(address+"queue=q").says(403, "another site")
		}
	}
	te.Equal(t, "keys", te.Keys(s.Ctx, s.Redis), nil)
	if policy := s.get("").header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
		t.Errorf("the policy is %q", policy)
	}
}

func TestAPrefixGetsItsSlash(t *testing.T) {
	inspector := web.New(te.New(t).Client, web.Options{})
	defer inspector.Close()
	get := func(handler http.Handler, path string) *httptest.ResponseRecorder {
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, path, nil))
		return recorder
	}
	te.Equal(t, "stripped", get(http.StripPrefix("/a/b", inspector), "/a/b?filter=x").Header().Get("Location"), "./b/?filter=x")
	te.Equal(t, "not stripped", get(inspector, "/a/b").Header().Get("Location"), "./b/")
	te.Equal(t, "named as a page", get(inspector, "/admin/queue").Header().Get("Location"), "./queue/")
	te.Equal(t, "a file", get(inspector, "/favicon.ico").Code, 404)
	for _, prefix := range []string{"", "/a/b", "/a/b/"} {
		for _, path := range []string{"/a/b/", "/a/b/queue?queue=q", "/a/b/inspector.css"} {
			te.Equal(t, prefix+" "+path, get(http.StripPrefix(prefix, inspector), path).Code, 200)
		}
	}
}

func TestAGuessIsLabelledAndNeverActedOn(t *testing.T) {
	s := newSite(t, web.Options{AllowChanges: true})
	s.offer("q", "\x01\x00com.shop.Ite\xedorder-4\xb6\xc0\x01") // "order-46" and 96
	found := s.get("queue?queue=q&contains=12315").says(200, "A match marked as a guess", "--classpath")
	te.Equal(t, "labelled", strings.HasPrefix(found.rows()[0], "guess"), true)
	s.get("queue?queue=q&contains=COUPON").says(200, "enums, times and UUIDs cannot be searched")
	s.post("select?queue=q&contains=12315&scope=all", "action", "cancel").says(200, "Nothing was changed", "only a guess")
	s.get("export?queue=q&contains=12315").says(400, "only a guess")
}
