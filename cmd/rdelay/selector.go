package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
	"github.com/rdelay/rdelay/internal/timetext"
)

// selectorHelp ends the long help of every command that takes selectors.
const selectorHelp = `An item must meet every selector that is given. --where takes an expression
(https://expr-lang.org) over value, class, key, due, attempts and error. The value is
the decoded payload, with Java's field names; Kryo objects need --classpath.`

// selectorFlags pick items, in the same way for every command.
type selectorFlags struct {
	classpath classpathFlag

	states                         []admin.State // nil unless --state is given
	key, contains, failure, where  string
	dueWithin, dueAfter, dueBefore string
}

func (f *selectorFlags) addTo(cmd *cobra.Command) {
	// An empty value, as from an unset shell variable, would select everything.
	add := func(value *string, name, usage string) {
		cmd.Flags().Func(name, usage, func(text string) error {
			switch {
			case text == "":
				return errors.New("it is empty")
			case *value != "" && name != "key":
				return errors.New("it is given twice")
			}
			*value = text
			return nil
		})
	}
	add(&f.key, "key", "the items with this offer `key`")
	add(&f.contains, "contains", "the items with this `text` or number in their payload")
	add(&f.failure, "error", "the items with this `text` in their last error")
	add(&f.where, "where", "the items of which this `expression` is true")
	add(&f.dueWithin, "due-within", "the items that are overdue, or due within this `delay`")
	add(&f.dueAfter, "due-after", "the items that are due at this `time` or later")
	add(&f.dueBefore, "due-before", "the items that are due before this `time`")
	f.classpath.addTo(cmd)
}

// addState adds --state, for a command that works on the allowed ones.
func (f *selectorFlags) addState(cmd *cobra.Command, allowed ...admin.State) {
	names := make([]string, len(allowed))
	for i, state := range allowed {
		names[i] = string(state)
	}
	list := strings.Join(names, ", ")
	cmd.Flags().Func("state", "look in these `states`, with commas between: "+list+"; or all (default pending)", func(text string) error {
		if f.states = nil; text == "all" {
			f.states = slices.Clone(allowed)
			return nil
		}
		for name := range strings.SplitSeq(text, ",") {
			state := admin.State(strings.TrimSpace(name))
			if !slices.Contains(allowed, state) {
				return fmt.Errorf("%.40q is none of %s", state, list)
			}
			f.states = append(f.states, state)
		}
		return nil
	})
	completeFlag(cmd, "state", append(names, "all"))
}

// searches reports whether there is a selector other than IDs and --key.
func (f *selectorFlags) searches() bool {
	return f.contains+f.failure+f.where+f.dueWithin+f.dueAfter+f.dueBefore != ""
}

// selector returns a valid selector, which has a decoder.
func (f *selectorFlags) selector(a *app, ids []string) (s admin.Selector, err error) {
	s = admin.Selector{States: f.states, IDs: ids, Key: f.key, Contains: f.contains, ErrorContains: f.failure, Where: f.where, Zone: a.zone}
	if s.States == nil && (s.Key != "" || s.ErrorContains != "") {
		s.States = []admin.State{admin.StatePending, admin.StateRetrying}
	}
	if f.dueWithin != "" {
		if s.DueWithin, err = timetext.ParseDelay(f.dueWithin); err != nil {
			return s, fmt.Errorf("--due-within: %w", err)
		}
		s.DueWithin = max(s.DueWithin, time.Nanosecond) // 0 would be no bound
	}
	if s.DueAfter, err = a.parseBound("--due-after", f.dueAfter); err != nil {
		return s, err
	}
	if s.DueBefore, err = a.parseBound("--due-before", f.dueBefore); err != nil {
		return s, err
	}
	if s.Decoder, err = f.classpath.decoder(); err != nil {
		return s, err
	}
	return s, s.Validate()
}

func (a *app) parseBound(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	bound, err := timetext.ParseTime(text, a.zone)
	if err != nil {
		return bound, fmt.Errorf("%s: %w", flag, err)
	}
	if bound.IsZero() { // which would be no bound
		return time.Unix(0, 0), nil
	}
	return bound, nil
}

// warnAbout tells what a search could not be sure of.
func (a *app) warnAbout(tally admin.Tally) {
	if tally.Unreadable > 0 {
		fmt.Fprintf(a.stderr, "Left out %s that could not be read. The first: %s\n", frontend.Count(tally.Unreadable, "item"), printable(tally.Cause.Error()))
	}
	if len(tally.UnknownFields) > 0 {
		fmt.Fprintf(a.stderr, "No item that was read has %s. Check the spelling.\n", printable(strings.Join(tally.UnknownFields, " or ")))
	}
}
