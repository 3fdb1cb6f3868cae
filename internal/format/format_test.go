package format

import "testing"

func TestTheTextIsStable(t *testing.T) {
	const text = `{"codec":"lz4+kryo","class":"a.B","settings":{"references":"false","uuid":"bytes"},"layouts":{"a.B":["01","02"]},"proven":["ab"]}`
	if got := Parse(text).Marshal(); got != text {
		t.Errorf("got %s", got)
	}
	for _, damaged := range []string{"", "{", "{}", `{"codec":1}`, "[]"} {
		if Parse(damaged).Known() {
			t.Errorf("%q is taken for a format", damaged)
		}
	}
}

func TestConflict(t *testing.T) {
	const plain = `{"codec":"jackson","class":"a.B","settings":{"typing":"absent","version":"2"}}`
	for _, c := range []struct {
		own, queue string
		conflicts  bool
	}{
		{`{"codec":"kryo"}`, ``, false},
		{`{"codec":"kryo"}`, `{"codec":"kryo","class":"a.B"}`, false},
		{`{"codec":"text","settings":{"content":"json"}}`, plain, false},
		{`{"codec":"jackson","settings":{"typing":"absent","version":"3"}}`, plain, false},
		{`{"codec":"jackson","settings":{"strings":"Long"}}`, `{"codec":"jackson","settings":{"strings":"long"}}`, false},

		{`{"codec":"kryo"}`, `{"codec":"lz4+kryo"}`, true},
		{`{"codec":"kryo","class":"a.C"}`, `{"codec":"kryo","class":"a.B"}`, true},
		{`{"codec":"jackson","class":"a.B","settings":{"typing":"redisson"}}`, plain, true},
		{`{"codec":"jackson","settings":{"naming":"camelCase"}}`, `{"codec":"jackson","settings":{"naming":"snake_case"}}`, true},
		{`{"codec":"text","settings":{"content":"json"}}`, `{"codec":"text","settings":{"content":"integer"}}`, true},
	} {
		if err := Parse(c.own).Conflict(Parse(c.queue)); (err != nil) != c.conflicts {
			t.Errorf("%s on %s: %v", c.own, c.queue, err)
		}
	}
}

func TestARecordKeepsProofApartFromGuesses(t *testing.T) {
	const (
		provenText = `{"codec":"text","proven":["a"]}`
		guessedInt = `{"codec":"text","settings":{"content":"integer"}}`
		guessedOld = `{"codec":"kryo","layouts":{"A":["1"]}}`
	)
	for name, c := range map[string]struct{ record, codec, want string }{
		"a guess adds nothing to a proof": {provenText, guessedInt, provenText},
		"a proof takes nothing from one":  {guessedInt, provenText, provenText},
		"a guess replaces no proof":       {provenText, `{"codec":"jackson"}`, provenText},
		"proofs add up":                   {provenText, `{"codec":"text","proven":["b"]}`, `{"codec":"text","proven":["a","b"]}`},
		"layouts outlast their format":    {guessedOld, `{"codec":"text"}`, `{"codec":"text","layouts":{"A":["1"]}}`},
	} {
		if got := Parse(c.record).Learn(Parse(c.codec)).Marshal(); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
