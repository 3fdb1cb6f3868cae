package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat/jar"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/store"
)

// sampleFlags are those with which gen also writes a queue's codec.
type sampleFlags struct {
	queue string
	jar.Sample
}

// sampleFlagNames mean nothing without --queue.
var sampleFlagNames = []string{"name", "zone", "mapper-zone", "pattern"}

func (f *sampleFlags) addTo(flags *pflag.FlagSet) {
	flags.StringVar(&f.queue, "queue", "", "also write the codec of this `queue`, proven on a sample of its items")
	flags.StringVar(&f.Name, "name", "Codec", "the `name` of the codec's variable")
	flags.StringVar(&f.Zone, "zone", "", "the time `zone` in which the app writes a Date as text, such as Asia/Shanghai or GMT+8")
	flags.StringVar(&f.MapperZone, "mapper-zone", "", "the `zone` of the mapper's setTimeZone, for fields with a pattern of their own")
	flags.Func("pattern", "Java's pattern for a class of times, as `CLASS=PATTERN`, if the sample does not show it", func(value string) error {
		class, pattern, ok := strings.Cut(value, "=")
		if !ok {
			return fmt.Errorf("write it like %q", "LocalDate=dd/MM/yyyy")
		}
		if f.Patterns == nil {
			f.Patterns = map[string]string{}
		}
		f.Patterns[class] = pattern
		return nil
	})
}

// read takes the sample, which moves no item.
func (f *sampleFlags) read(ctx context.Context, client *rdelay.Client) error {
	core, err := handle.Attach(client, f.queue)
	if err != nil {
		return err
	}
	if err := core.Store.CheckTypes(ctx, core.Store.Keys.Ready, core.Store.Keys.Timeout); err != nil {
		return core.Fail("sample", err)
	}
	if f.Payloads, err = core.Store.Sample(ctx, store.LargeSample); err != nil {
		return core.Fail("sample", err)
	}
	if len(f.Payloads) == 0 {
		return badInput("the queue %q has no item to learn from; check its name with \"rdelay queues\", or have Java offer one", f.queue)
	}
	return nil
}
