package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rdelay/rdelay/delayed/delayedtest"
)

// world is a running service, on a clock that starts at noon in UTC, and a provider that records.
type world struct {
	*testing.T
	server  *delayedtest.Server
	service *Service

	mu       sync.Mutex
	sent     []string
	attempts []SMS
	outage   bool
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, server: delayedtest.NewServer(t)}
	w.server.Advance(w.server.Now().Truncate(24 * time.Hour).Add(36 * time.Hour).Sub(w.server.Now()))
	w.service = NewService(w.server.Client(), w.send)
	w.service.now = w.server.Now
	done := make(chan error)
	go func() { done <- w.service.Run(t.Context()) }()
	t.Cleanup(func() { w.check(<-done) })
	return w
}

func (w *world) send(_ context.Context, sms SMS) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.attempts = append(w.attempts, sms); w.outage {
		return errors.New("the provider is down")
	}
	w.sent = append(w.sent, w.server.Now().UTC().Format("15:04 ")+sms.Text)
	return nil
}

func (w *world) setOutage(down bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.outage = down
}

func reminder(id, zone string) Reminder {
	return Reminder{ID: id, Phone: "+15555550100", Text: id, Zone: zone}
}

func (w *world) schedule(tenant string, r Reminder, delay time.Duration) {
	w.Helper()
	w.check(w.service.Schedule(w.Context(), tenant, r, w.server.Now().Add(delay)))
}

func (w *world) withdraw(tenant, id string) {
	w.Helper()
	if found, err := w.service.Withdraw(w.Context(), tenant, id); !found {
		w.Fatalf("%s was not withdrawn: %v", id, err)
	}
}

// pass moves the clock, and returns what was sent then.
func (w *world) pass(d time.Duration, tenants ...string) (sent []string) {
	w.Helper()
	w.server.Advance(d)
	for _, tenant := range tenants {
		w.server.WaitIdle(queuePrefix + tenant)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	sent, w.sent = w.sent, nil
	return sent
}

func (w *world) expect(got []string, want ...string) {
	w.Helper()
	if !slices.Equal(got, want) {
		w.Fatalf("sent %q, want %q", got, want)
	}
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func TestNewTenantsAreFound(t *testing.T) {
	w := newWorld(t)
	w.schedule("acme", reminder("dentist", "UTC"), 30*time.Minute)
	w.schedule("acme", reminder("dentist", "UTC"), time.Hour) // it replaces the first
	w.expect(w.pass(30*time.Minute, "acme"))
	w.expect(w.pass(30*time.Minute, "acme"), "13:00 dentist")
	w.schedule("zenith", reminder("dentist", "UTC"), time.Hour)
	w.expect(w.pass(time.Hour, "acme", "zenith"), "14:00 dentist")
}

func TestQuietHoursAreWaitedOut(t *testing.T) {
	w := newWorld(t)
	// At noon in UTC, quiet hours begin in Tokyo. They end at 23:00 in UTC.
	for _, id := range []string{"kept", "withdrawn"} {
		w.schedule("acme", reminder(id, "Asia/Tokyo"), time.Minute)
		w.expect(w.pass(time.Minute, "acme"))
	}
	w.withdraw("acme", "withdrawn")
	w.expect(w.pass(10*time.Hour+57*time.Minute, "acme"))
	w.expect(w.pass(time.Minute, "acme"), "23:00 kept")
	w.expect(w.pass(time.Hour, "acme"))
}

func TestAnOutageIsRetriedUnlessWithdrawn(t *testing.T) {
	w := newWorld(t)
	w.setOutage(true)
	for _, id := range []string{"kept", "withdrawn"} {
		w.schedule("acme", reminder(id, "UTC"), 0)
		w.expect(w.pass(100*time.Millisecond, "acme"))
	}
	w.withdraw("acme", "withdrawn")
	w.setOutage(false)
	w.expect(w.pass(time.Minute, "acme"), "12:01 kept")
	w.expect(w.pass(time.Hour, "acme"))
	if first, last := w.attempts[0], w.attempts[len(w.attempts)-1]; len(w.attempts) != 3 || first != last {
		t.Errorf("the attempts were %v, want the first repeated once, with its key", w.attempts)
	}
}

func TestTenantsShareTheProvidersRate(t *testing.T) {
	w := newWorld(t)
	tenants := []string{"a", "b", "c"}
	for i := range 75 {
		w.schedule(tenants[i%len(tenants)], reminder(fmt.Sprint(i), "UTC"), 0)
	}
	second := func() (sent int) {
		for range smsPerSecond {
			sent += len(w.pass(time.Second/smsPerSecond, tenants...))
		}
		return sent
	}
	if first, next := second(), second(); first > 55 || first+next != 75 {
		t.Errorf("sent %d in the first second and %d in the next, want at most 55 and then the rest of 75", first, next)
	}
}

func TestDigestComesDailyUntilWithdrawn(t *testing.T) {
	w := newWorld(t)
	w.check(w.service.ScheduleDaily(t.Context(), "acme", reminder("digest", "Asia/Tokyo"), 9))
	w.expect(w.pass(12*time.Hour, "acme"), "00:00 digest")
	w.expect(w.pass(24*time.Hour, "acme"), "00:00 digest")
	w.withdraw("acme", "digest")
	w.expect(w.pass(24*time.Hour, "acme"))
}

func TestRoutes(t *testing.T) {
	w := newWorld(t)
	const who = `"phone": "+15555550100", "text": "hello", "zone": "UTC"`
	for _, c := range []struct {
		method, body string
		code         int
		text         string
	}{
		{"PUT", `{` + who + `, "at": "2999-01-01T12:00:00Z"}`, http.StatusNoContent, ""},
		{"DELETE", "", http.StatusNoContent, ""},
		{"DELETE", "", http.StatusNotFound, "no such reminder"},
		{"PUT", `{` + who + `, "dailyAt": 0}`, http.StatusNoContent, ""},
		{"DELETE", "", http.StatusNoContent, ""},
		{"PUT", `{` + who + `}`, http.StatusBadRequest, "either"},
		{"PUT", `{` + who + `, "dailyAt": 24}`, http.StatusBadRequest, "24"},
		{"PUT", `{` + who + `, "zone": "Mars/Base", "dailyAt": 9}`, http.StatusBadRequest, "Mars/Base"},
		{"PUT", `{"dailyAt": 9}`, http.StatusBadRequest, "a phone"},
		{"PUT", strings.Repeat(" ", maxBodySize+1), http.StatusBadRequest, "too large"},
	} {
		reply := httptest.NewRecorder()
		routes(w.service).ServeHTTP(reply, httptest.NewRequest(c.method, "/tenants/acme/reminders/1", strings.NewReader(c.body)))
		if reply.Code != c.code || !strings.Contains(reply.Body.String(), c.text) {
			t.Errorf("%s %.80s: got %d %s, want %d with %q", c.method, c.body, reply.Code, reply.Body, c.code, c.text)
		}
	}
}
