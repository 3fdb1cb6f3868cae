package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// selectorHelp ends the long help of every command that takes selectors.
const selectorHelp = `An item must meet every selector that is given. --where takes an expression
(https://expr-lang.org) over value, class, key, due, attempts and error. The value is
the decoded payload, with Java's field names. Kryo objects need --classpath: without it
--contains can only guess, and no action takes a guess.`

// selectorFlags pick items, in the same way for every command.
type selectorFlags struct {
	classpath classpathFlag

	states []admin.State     // nil unless --state is given
	given  map[string]string // by the name of a frontend.Field
}

func (f *selectorFlags) addTo(cmd *cobra.Command) {
	f.given = map[string]string{}
	for _, field := range frontend.Fields {
		cmd.Flags().Func(field.Name, field.Usage, func(text string) error {
			switch {
			case text == "": // as from an unset shell variable, which must not select everything
				return errors.New("it is empty")
			case f.given[field.Name] != "":
				return errors.New("it is given twice")
			}
			f.given[field.Name] = text
			return nil
		})
	}
	f.classpath.addTo(cmd)
}

func (f *selectorFlags) key() string { return f.given["key"] }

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
	return len(f.given) > 1 || len(f.given) == 1 && f.key() == ""
}

// selector returns a valid selector, which has a decoder.
func (f *selectorFlags) selector(a *app, ids []string) (s admin.Selector, err error) {
	s = admin.Selector{States: f.states, Zone: a.zone}
	for _, id := range ids {
		s.IDs = append(s.IDs, frontend.Unpadded(id))
	}
	for _, field := range frontend.Fields {
		if text := f.given[field.Name]; text != "" {
			// ls has dropped such padding. An action must not guess, since "12 " picks fewer items than "12".
			if (field.Name == "contains" || field.Name == "error") && frontend.Unpadded(text) != text {
				return s, badInput("--%s: %.60q has a space or an invisible character at an end; remove it, or match it with --where", field.Name, text)
			}
			if err := field.Set(&s, text); err != nil {
				return s, fmt.Errorf("--%s: %w", field.Name, err)
			}
		}
	}
	if s.States == nil && (s.Key != "" || s.ErrorContains+s.ErrorLike != "") {
		s.States = []admin.State{admin.StatePending, admin.StateRetrying}
	}
	if s.Decoder, err = f.classpath.decoder(); err != nil {
		return s, err
	}
	return s, s.Validate()
}

// warnAbout tells what a search could not be sure of.
func (a *app) warnAbout(tally admin.Tally) {
	if tally.Guessed > 0 {
		fmt.Fprintf(a.stderr, "Guessed %s from the bytes alone, which other values can spell. No action takes a guess; --classpath decodes Kryo objects.\n",
			frontend.Count(tally.Guessed, "item"))
	}
	if tally.Unreadable > 0 {
		fmt.Fprintf(a.stderr, "Left out %s that could not be read. The first: %s\n", frontend.Count(tally.Unreadable, "item"), printable(tally.Cause.Error()))
	}
}

// unknownFields fails if the expression seems misspelt, as its answer then means nothing.
func unknownFields(tally admin.Tally) error {
	if err := tally.Misspelt(); err != nil {
		return answerNo("%w", err)
	}
	return nil
}
