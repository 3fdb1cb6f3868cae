package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
)

const (
	defaultLimit = 100
	cellWidth    = 100
	// alignedRows is how many rows are held in memory to line their columns up.
	alignedRows = 1000
)

// itemJSON is an item for programs.
type itemJSON struct {
	State    admin.State `json:"state"`
	ID       string      `json:"id,omitempty"`
	TimeMS   *int64      `json:"time_ms,omitempty"`
	Key      string      `json:"key,omitempty"`
	Attempts int         `json:"attempts,omitempty"`
	Error    string      `json:"error,omitempty"`
	payloadJSON
}

// columns has the headings for each state.
var columns = map[admin.State][]string{
	admin.StatePending:  {"ID", "DUE", "KEY", "CODEC", "PAYLOAD"},
	admin.StateReady:    {"CODEC", "PAYLOAD"},
	admin.StateInFlight: {"ID", "LEASE ENDS", "ATTEMPTS", "CODEC", "PAYLOAD"},
	admin.StateRetrying: {"ID", "DUE", "ATTEMPTS", "ERROR", "CODEC", "PAYLOAD"},
	admin.StateDead:     {"ID", "DIED", "ATTEMPTS", "ERROR", "CODEC", "PAYLOAD"},
	admin.StateSetAside: {"ID", "TIME", "ERROR", "CODEC", "PAYLOAD"},
}

func (a *app) lsCommand() *cobra.Command {
	var state string
	var limit uint
	cmd := a.onQueue(&cobra.Command{
		Use:   "ls QUEUE",
		Short: "List pending or ready items, with their payloads",
		Long: `List items in the order that they will be delivered, and move none.

Text, JSON and the strings of Redisson's codecs are shown readably, and other bytes
escaped. The table cuts long cells short; --json has every byte.`,
		Example: "  rdelay ls orders\n  rdelay ls orders --state ready\n  rdelay ls orders --json",
		Args:    takes(1, 1),
	}, func(ctx context.Context, q target, _ []string) error {
		return a.list(ctx, q, admin.State(state), limit)
	})
	var states []string
	for state := range columns {
		states = append(states, string(state))
	}
	slices.Sort(states)
	cmd.Flags().StringVar(&state, "state", string(admin.StatePending), "which items: "+strings.Join(states, ", "))
	completeFlag(cmd, "state", states)
	addLimit(cmd, &limit)
	return cmd
}

func addLimit(cmd *cobra.Command, limit *uint) {
	cmd.Flags().UintVarP(limit, "limit", "n", defaultLimit, "the most items to show, or 0 for all")
}

func (a *app) list(ctx context.Context, q target, state admin.State, limit uint) error {
	out := bufio.NewWriter(a.stdout)
	table := newTable(out)
	flush := func() error { return errors.Join(table.Flush(), out.Flush()) }
	var shown uint
	for item, err := range q.Items(ctx, state) {
		switch {
		case err != nil:
			return errors.Join(err, flush())
		case limit > 0 && shown == limit:
			defer fmt.Fprintf(a.stderr, "There are more than these %d; --limit 0 shows all.\n", limit)
			return flush()
		case a.json:
			err = printJSON(out, describeItem(item))
		default:
			if shown == 0 {
				fmt.Fprintln(table, strings.Join(columns[state], "\t"))
			}
			if a.printRow(table, item); shown%alignedRows == alignedRows-1 {
				err = flush()
			}
		}
		if shown++; err != nil {
			return err
		}
	}
	if shown == 0 && !a.json {
		fmt.Fprintf(a.stderr, "No %s items.\n", state)
	}
	return flush()
}

func describeItem(item admin.Item) itemJSON {
	return itemJSON{
		State: item.State, ID: item.ID, TimeMS: millis(item.Time), Key: item.Key, Attempts: item.Attempts, Error: item.Error,
		payloadJSON: describePayload(item.Payload),
	}
}

func (a *app) printRow(table io.Writer, item admin.Item) {
	payload := describePayload(item.Payload)
	var cells []string
	for _, heading := range columns[item.State] {
		var text string
		switch heading {
		case "ID":
			text = cell(item.ID)
		case "KEY":
			text = cell(item.Key)
		case "ATTEMPTS":
			text = strconv.Itoa(item.Attempts)
		case "ERROR":
			text = cell(item.Error)
		case "CODEC":
			text = payload.Codec
		case "PAYLOAD":
			text = payload.String()
		default:
			text = a.clock(item.Time)
		}
		cells = append(cells, shorten(text, cellWidth))
	}
	fmt.Fprintln(table, strings.Join(cells, "\t"))
}
