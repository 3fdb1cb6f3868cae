package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
)

func addNamesFlag(cmd *cobra.Command, form *admin.NameForm) {
	cmd.Flags().StringVar((*string)(form), "names", "", "the `form` of the names that neither Redis nor the pattern shows: plain (shop) or braces ({shop})")
	completeFlag(cmd, "names", []string{string(admin.NamesPlain), string(admin.NamesInBraces)})
}

func addMatchFlags(cmd *cobra.Command, options *admin.MatchOptions) {
	cmd.Flags().BoolVar(&options.PlainLists, "plain-lists", false, "take every list that fits a pattern for a queue, even with no other sign of one")
	addNamesFlag(cmd, &options.Names)
}

// matchAll returns the sorted names of the queues that fit any of the patterns. In missed it tells
// of each pattern that fits none, and of the queues whose names are in doubt.
func matchAll(ctx context.Context, client *rdelay.Client, options admin.MatchOptions, patterns []string) (names []string, missed, err error) {
	for _, pattern := range patterns {
		found, err := options.Match(ctx, client, pattern)
		if err != nil && !errors.Is(err, admin.ErrNameInDoubt) {
			return nil, nil, err
		}
		if err == nil && len(found) == 0 {
			err = fmt.Errorf("%w: the pattern %q fits none", admin.ErrNoQueue, pattern)
		}
		names, missed = append(names, found...), errors.Join(missed, err)
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), missed, nil
}

func namedOrAll(ctx context.Context, client *rdelay.Client, names []string) ([]string, error) {
	if len(names) > 0 {
		return names, nil
	}
	found, err := admin.Discover(ctx, client)
	for _, queue := range found {
		names = append(names, queue.Name)
	}
	return names, err
}
