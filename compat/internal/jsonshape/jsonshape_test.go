package jsonshape

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

type line struct {
	UnitPrice int `json:"unitPrice"`
	Extra     any `json:"extra"`
}

type order struct {
	*line

	Note  string            `json:"note"`
	Lines map[string][]line `json:"lines"`
	Pair  [1]*order         `json:"pair"`
}

// The scanner trusts its input, so it must get through whatever encoding/json accepts.
func TestScannerReadsAnyValidText(t *testing.T) {
	const (
		seed  = `{"note":"a\\\"","lines":{"a":[{"unitPrice":1,"extra":[-1e+2,{"":null}]}]},"pair":[{"no_te":1},[true]],"\u0061":{}}`
		marks = `{}[]",:\ 0e-_a`
	)
	shape, err := Of(reflect.TypeFor[order]())
	if err != nil {
		t.Fatal(err)
	}
	random, passed, refused := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range 50_000 {
		text := []byte(seed)
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text))
			text = slices.Replace(text, at, min(len(text), at+random.IntN(8)), marks[random.IntN(len(marks))])
		}
		if json.Unmarshal(text, new(order)) != nil {
			continue
		}
		if err := shape.Unmarshal(text, new(order)); err != nil {
			refused++
		} else {
			passed++
		}
	}
	if passed < 100 || refused < 100 {
		t.Errorf("only %d texts passed and %d were refused", passed, refused)
	}
}
