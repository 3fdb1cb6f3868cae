package frontend_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/frontend"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestTheMatchedField(t *testing.T) {
	value := te.Must(jar.NewDecoder(nil).Decode([]byte(`{"a":881234,"b":88123,"id1":9007199254740992,"id2":9007199254740993,` +
		`"user":{"name":"ann","tags":["x","gift"]},"note":"` + strings.Repeat("订", 30) + `late","\u001b":"odd"}`))).Value
	for _, c := range []struct{ contains, where, want string }{
		{contains: "88123", want: `[b: 88123]`},
		{contains: "1234", want: `[a: 881234]`},
		{contains: "9007199254740993", want: `[id2: 9007199254740993]`},
		{contains: "gift", want: `[user.tags[1]: "gift"]`},
		{contains: "name", want: `[user.name: "ann"]`},
		{contains: "late", want: `[note: "…订订订订订订订订late"]`},
		{contains: "odd", want: `["\x1b": "odd"]`},
		{contains: "absent", want: `[]`},
		{where: `value.user?.name == "ann" && value.user.name != "" && value?.absent == nil`, want: `[user.name: "ann"]`},
		{contains: "88123", where: `value.b > value.a`, want: `[b: 88123 a: 881234]`},
	} {
		matcher := frontend.NewMatcher(admin.Selector{Contains: c.contains, Where: c.where})
		te.Equal(t, c.contains+c.where, fmt.Sprint(matcher.Fields(value)), c.want)
	}
}
