package admin

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/rdelay/rdelay/internal/store"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestPackedTargetsKeepEveryScore(t *testing.T) {
	scores := []float64{math.Inf(-1), -1 << 63, -1, 0, 0.5, 7, math.Inf(1), 3}
	for i := range 20_000 { // several chunks
		scores = append(scores, 1.8e12+float64(i/2*86))
	}
	var list targetList
	var want []target
	for i, score := range scores {
		want = append(want, target{store.Score(score), strconv.Itoa(i), i})
		list.add(want[i].score, want[i].name)
	}
	te.Equal(t, "read back", slices.Equal(slices.Collect(list.all()), want), true)
}
