package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
)

const completionTimeout = 2 * time.Second

func completeFlag(cmd *cobra.Command, flag string, values []string) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// completeQueues offers the names on the server, except any that a shell would garble.
func (a *app) completeQueues(cmd *cobra.Command, args []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	cmd.SetContext(ctx)
	err := a.connected(func(ctx context.Context, client *rdelay.Client, _ []string) error {
		found, err := admin.Discover(ctx, client)
		for _, queue := range found {
			if strings.HasPrefix(queue.Name, typed) && printable(queue.Name) == queue.Name && !strings.ContainsAny(queue.Name, "$`") {
				names = append(names, queue.Name)
			}
		}
		return err
	})(cmd, args)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
