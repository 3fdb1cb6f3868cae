package serialization_test

import (
	"testing"

	"github.com/rdelay/rdelay/compat/internal/codectest"
)

func TestVectors(t *testing.T)     { codectest.Vectors(t, "serialization") }
func TestDamage(t *testing.T)      { codectest.Damage(t, "serialization") }
func TestConcurrency(t *testing.T) { codectest.Concurrency(t, "serialization") }
func FuzzDecode(f *testing.F)      { codectest.Fuzz(f, "serialization") }
