package web_test

import (
	"cmp"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/web"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/testbed/leaks"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestMain(m *testing.M) { leaks.VerifyTestMain(m) }

// site is an inspector under a prefix, used as by a browser that runs no script.
type site struct {
	*te.Env

	t      *testing.T
	server *httptest.Server
	header http.Header
}

func newSite(t *testing.T, options web.Options) *site {
	t.Parallel()
	return serve(t, te.New(t), options)
}

func serve(t *testing.T, env *te.Env, options web.Options) *site {
	options.Logger = slog.New(slog.NewTextHandler(env, nil))
	options.Decoder, options.Encoder = cmp.Or(options.Decoder, jar.NewDecoder(nil)), jar.NewEncoder(nil)
	inspector := web.New(env.Client, options)
	mux := http.NewServeMux()
	mux.Handle("/ops/queues/", inspector)
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.Close()
		inspector.Close()
	})
	return &site{Env: env, t: t, server: server, header: http.Header{}}
}

func (s *site) queue(name string) *admin.Queue { return te.Must(admin.Open(s.Client, name)) }

// offer stores items that are due in order, from an hour from now.
func (s *site) offer(queue string, payloads ...string) (ids []string) {
	for i, payload := range payloads {
		ids = append(ids, s.offerAt(queue, payload, time.Now().Add(time.Hour+time.Duration(i)*time.Second)))
	}
	return ids
}

func (s *site) offerAt(queue, payload string, due time.Time, options ...delayed.OfferOption) string {
	return te.Must(s.queue(queue).Offer(s.Ctx, []byte(payload), admin.At(due), options...)).String()
}

func (s *site) payloads(queue string, state admin.State) (payloads []string) {
	for item, err := range s.queue(queue).Items(s.Ctx, state) {
		payloads = append(payloads, string(te.Must(item, err).Payload))
	}
	return payloads
}

// response is a page, after any redirects.
type response struct {
	site   *site
	status int
	header http.Header
	body   string
}

func (s *site) send(method, address string, form url.Values) response {
	s.t.Helper()
	request := te.Must(http.NewRequestWithContext(s.Ctx, method, s.server.URL+"/ops/queues/"+strings.TrimPrefix(address, "./"), strings.NewReader(form.Encode())))
	request.Header = s.header.Clone()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	reply, err := s.server.Client().Do(request)
	te.OK(s.t, err)
	defer reply.Body.Close()
	return response{s, reply.StatusCode, reply.Header, string(te.Must(io.ReadAll(reply.Body)))}
}

// get waits for any progress to end, as do post and follow.
func (s *site) get(address string) response { return s.send(http.MethodGet, address, nil).settled() }

func (s *site) post(address string, fields ...string) response {
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return s.send(http.MethodPost, address, form).settled()
}

func (r response) settled() response {
	r.site.Await("the page is no longer busy", func() bool {
		if strings.Contains(r.body, " data-busy>") {
			r = r.site.send(http.MethodGet, r.find(`data-refresh="(.*?)"`), nil)
			return false
		}
		return true
	})
	return r
}

// await gets a page until it says something, as readings are shared for a while.
func (s *site) await(address, text string) (r response) {
	s.Await("the page says "+text, func() bool {
		if r = s.get(address); strings.Contains(r.text(), text) {
			return true
		}
		time.Sleep(50 * time.Millisecond)
		return false
	})
	return r
}

var tags = regexp.MustCompile(`<[^>]*>`)

func textOf(markup string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(markup, ""))), " ")
}

func (r response) text() string { return textOf(r.body) }

func (r response) findAll(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(r.body, -1) {
		found = append(found, textOf(match[1]))
	}
	return found
}

func (r response) find(pattern string) string {
	r.site.t.Helper()
	found := r.findAll(pattern)
	if found == nil {
		r.site.t.Fatalf("nothing matches %s in: %.3000s", pattern, r.text())
	}
	return found[0]
}

func (r response) rows() []string { return r.findAll(`<a class="row" href="[^"]*">(.*?)</a>`) }

// follow opens the first link that has an attribute.
func (r response) follow(attribute string) response {
	r.site.t.Helper()
	return r.site.get(r.find(attribute + `[^>]* href="(.*?)"`))
}

func (r response) confirm(fields ...string) response {
	r.site.t.Helper()
	return r.site.post(r.find(`action="(./confirm.*?)"`), fields...)
}

func (r response) says(status int, phrases ...string) response {
	r.site.t.Helper()
	if r.status != status {
		r.site.t.Fatalf("got the status %d, want %d: %.3000s", r.status, status, r.text())
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.text(), phrase) {
			r.site.t.Fatalf("the page lacks %q: %.3000s", phrase, r.text())
		}
	}
	return r
}
