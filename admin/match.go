package admin

import (
	"context"
	"fmt"
	"slices"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/finder"
	"github.com/rdelay/rdelay/internal/store"
)

// MatchOptions says more than a pattern can. The zero value takes only what is certain.
type MatchOptions struct {
	// PlainLists counts every list that fits as a queue. The pattern must then not start
	// with a wildcard.
	PlainLists bool
	// Names is the form of the names that neither Redis nor the pattern shows.
	Names NameForm
}

func (o MatchOptions) parse(glob string) (*finder.Pattern, error) {
	pattern, err := finder.Parse(glob)
	switch {
	case err != nil:
		return nil, err
	case o.Names != "" && o.Names != NamesPlain && o.Names != NamesInBraces:
		return nil, fault.Invalid("the form of the names is %.100q, not %s or %s", o.Names, NamesPlain, NamesInBraces)
	case o.PlainLists && !pattern.Anchored():
		return nil, fault.Invalid("the pattern %q starts with a wildcard, so with plain lists it would take other programs' lists too", glob)
	}
	pattern.PlainLists, pattern.Names = o.PlainLists, finder.Form(o.Names)
	return pattern, nil
}

// Match is [MatchOptions.Match] with no option set.
func Match(ctx context.Context, client *rdelay.Client, pattern string) ([]string, error) {
	return MatchOptions{}.Match(ctx, client, pattern)
}

// Match returns the sorted names of the queues that [Discover] finds and that fit a Redis
// glob, such as "tenant:*". If some have a name that is in doubt, it returns the others
// together with an [ErrNameInDoubt] that lists those.
func (o MatchOptions) Match(ctx context.Context, client *rdelay.Client, pattern string) ([]string, error) {
	names, err := o.match(ctx, client, pattern)
	if err != nil {
		err = fmt.Errorf("rdelay: match queues: %w", err)
	}
	return names, err
}

func (o MatchOptions) match(ctx context.Context, client *rdelay.Client, glob string) (names []string, err error) {
	pattern, err := o.parse(glob)
	if err != nil {
		return nil, err
	}
	fitting := func(names ...string) []string {
		return slices.DeleteFunc(names, func(name string) bool { return !pattern.Takes(name) })
	}
	scans := []scan{{glob: pattern.Keys(), names: func(key string) []string { return fitting(store.NamesOf(key)...) }}}
	if pattern.ListsCount() {
		scans = append(scans, scan{glob: glob, keyType: "list", names: func(key string) []string { return fitting(key) }})
	}
	seen, err := survey(ctx, client, scans...)
	if err != nil {
		return nil, err
	}
	var doubts []string
	for name, presence := range seen {
		if verdict := pattern.Judge(name, presence); verdict == finder.Queue {
			names = append(names, name)
		} else if verdict == finder.InDoubt {
			doubts = append(doubts, name)
		}
	}
	if doubts != nil {
		err = finder.Doubts(doubts)
	}
	slices.Sort(names)
	return names, err
}
