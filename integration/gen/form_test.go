//go:build integration

package gen

import (
	"fmt"
	"html"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/web"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// The form is sent as it comes, with only a payload and a delay typed in.
func TestJavaTakesWhatTheInspectorsFormOffers(t *testing.T) {
	t.Parallel()
	const (
		token  = "f47ac10b-58cc-4372-a567-0e02b2c3d479"
		ticket = `{"orderId":7,"holder":"a","token":"` + token + `"}`
		taken  = "peer.Ticket{holder='61' orderid=7 token=" + token + "}"
	)
	proposals := map[javapeer.Release]map[string]string{
		javapeer.Redisson3_52: {
			"codec=Kryo5": "kryo", "codec=references": "kryo-references", "codec=Marshalling": "marshalling", "codec=Serialization": "serialization",
			"codec=MsgPackJackson": "msgpack", "codec=stock;naming=SNAKE_CASE": "jackson", "codec=typed": "text", "codec=plain in Kryo": "kryo",
			"codec=typed;typing=NON_FINAL WRAPPER_ARRAY": "jackson", "codec=Kryo5;around=LZ4Codec": "lz4+kryo",
			"codec=stock;around=ZStdCodec": "zstd+jackson", "codec=references;around=SnappyCodecV2": "snappy+kryo-references",
		},
		javapeer.Redisson4_8: {"codec=stock": "jackson-uuid", "codec=MsgPackJackson": "msgpack-uuid", "codec=JsonJackson3": "jackson3"},
	}
	for release, setups := range proposals {
		server, program := redisserver.Start(t), javapeer.Compile(t, release, "testdata/peer")
		java, classpath := program.Start(t, "peer.Peer"), te.Must(jar.Open(program.Classes()))
		rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
		client := rdelay.NewClient(rdb)
		inspector := web.New(client, web.Options{
			AllowChanges: true, Decoder: jar.NewDecoder(classpath), Encoder: jar.NewEncoder(classpath), Logger: slog.New(slog.DiscardHandler),
		})
		t.Cleanup(func() {
			inspector.Close()
			client.Close()
			rdb.Close()
			classpath.Close()
		})
		send := func(method, path string, form url.Values) *httptest.ResponseRecorder {
			request, response := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(form.Encode())), httptest.NewRecorder()
			request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			inspector.ServeHTTP(response, request)
			return response
		}
		for setup, proposal := range setups {
			t.Run(fmt.Sprint(release, " ", setup), func(t *testing.T) {
				q := queueRun{name: fmt.Sprintf("%x", setup), root: "peer.Ticket", setup: setup, java: java}
				te.Equal(t, "filling the queue", q.askJava("fill", "4", server.Addr(), q.name)[0], "ok")
				te.OK(t, te.Must(admin.Open(client, q.name)).Register(t.Context())) // only Java has used the name
				page := send(http.MethodGet, "/new?queue="+q.name, nil).Body.String()
				shown := func(pattern string) string {
					match := regexp.MustCompile(pattern).FindStringSubmatch(page)
					if match == nil {
						t.Fatalf("%s is not in:\n%s", pattern, page)
					}
					return html.UnescapeString(match[1])
				}
				form := url.Values{
					"codec": {shown(`<option selected>(.*?)<`)}, "class": {shown(`name="class" value="(.*?)"`)}, "proposed": {shown(`name="proposed" value="(.*?)"`)},
					"payload": {ticket}, "mode": {"in"}, "when": {"0s"},
				}
				te.Equal(t, "the proposal", form.Get("codec"), proposal)
				if response := send(http.MethodPost, "/offer?queue="+q.name, form); response.Code != http.StatusSeeOther {
					t.Fatalf("status %d:\n%s", response.Code, response.Body)
				}
				te.Equal(t, "what Java takes", q.askJava("take", q.name), []string{"ok", taken})

				form.Set("codec", "lz4+marshalling")
				te.Equal(t, "the status for another codec", send(http.MethodPost, "/offer?queue="+q.name, form).Code, http.StatusBadRequest)
			})
		}
	}
}
