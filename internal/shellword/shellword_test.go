package shellword_test

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/internal/shellword"
)

func TestAShellReadsBackTheText(t *testing.T) {
	for _, text := range []string{"orders:unpaid", "", "{a,b}", "it's $HOME `x` !1 *", "~", "=x", "订单", "a\nb\x1b'\\", "caf\xe9\u202e1"} {
		word := shellword.Quote(text)
		read, err := exec.CommandContext(t.Context(), "bash", "-c", "printf %s "+word).Output()
		if err != nil || string(read) != text || strings.ContainsFunc(word, func(r rune) bool { return !strconv.IsPrint(r) }) {
			t.Errorf("%q became %q, which is read as %q: %v", text, word, read, err)
		}
	}
}
