package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
)

func addNamesFlag(cmd *cobra.Command, form *admin.NameForm) {
	cmd.Flags().StringVar((*string)(form), "names", "", "the `form` of the names that neither Redis nor the pattern shows: plain (shop) or braces ({shop})")
	completeFlag(cmd, "names", []string{string(admin.NamesPlain), string(admin.NamesInBraces)})
}

// matchFlags are the flags of a command that finds queues by patterns.
type matchFlags struct {
	admin.MatchOptions

	doubts error // the queues that were passed over, which the command ends with
}

func (f *matchFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.PlainLists, "plain-lists", false, "take every list that fits a pattern for a queue, even with no other sign of one")
	addNamesFlag(cmd, &f.Names)
}

// match returns the queues whose names are known. The others do not stop the command,
// unless there are only those.
func (f *matchFlags) match(ctx context.Context, client *rdelay.Client, pattern string) ([]string, error) {
	names, err := f.Match(ctx, client, pattern)
	if errors.Is(err, admin.ErrNameInDoubt) && len(names) > 0 {
		f.doubts, err = errors.Join(f.doubts, err), nil
	}
	return names, err
}
