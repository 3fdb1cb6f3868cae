package store

import (
	"slices"
	"testing"
)

func TestAShortScriptThatDeclinesIsTriedLessAndLess(t *testing.T) {
	var s shortcut
	var tries []int
	for call := range 1000 {
		if s.worthTrying() {
			tries = append(tries, call)
			s.tried(call < 600)
		}
	}
	if want := []int{0, 1, 3, 7, 15, 31, 63, 127, 255, 511, 767, 768, 769}; !slices.Equal(tries[:len(want)], want) {
		t.Errorf("tried at the calls %v, want %v", tries[:len(want)], want)
	}
}
