package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/frontend"
)

// importedJSON is the result of an import, or of a restore for one queue.
type importedJSON struct {
	Queue      string `json:"queue,omitempty"`
	Stored     int    `json:"stored"`
	Duplicates int    `json:"duplicates"`
	Earlier    int    `json:"earlier"`
	settingsJSON
}

// settingsJSON is how the queue that items came from was set.
type settingsJSON struct {
	Paused       bool `json:"source_paused,omitempty"`
	OrderListOff bool `json:"source_order_list_off,omitempty"`
}

// notApplied is what to add to a report.
func (s settingsJSON) notApplied() (text string) {
	if s.Paused {
		text += " The source was paused; that is not copied, see rdelay pause."
	}
	if s.OrderListOff {
		text += " The source's order list was off; that is not copied, see rdelay order-list."
	}
	return text
}

func addAgain(cmd *cobra.Command, options *admin.ImportOptions) {
	cmd.Flags().BoolVar(&options.Again, "again", false, "import the file even though it has been imported before")
}

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import QUEUE FILE",
		Short: "Add the items of an export or of a written schedule",
		Long: `Add the items of FILE, or of standard input if that is "-". A schedule gives each item a
payload, a time ("at") or a delay ("in"), and perhaps a key. It is CSV or TSV with those
names in its header, or JSON objects, one a line or in an array:

  {"payload": "order-42", "at": "2027-01-05 09:00:00", "key": "order-42"}
  {"payload": {"remind": 7}, "in": "2d"}

It also reads what ls --csv writes. Any file may be compressed with gzip.
Every line is checked before anything is written.
Redis records the progress, so running the same import again resumes it and doubles nothing.

A schedule is UTF-8, or UTF-16 with a byte-order mark. An item may have twice --max-payload
plus 64 KiB. In JSON, an unknown field is refused, values may nest 10,000 deep, and half a
surrogate pair becomes U+FFFD.

In CSV, cells are separated by a comma, a semicolon, a bar or a tab. The header is the first
line within 64 KiB that names a payload and a time, in any case and order; "due" means "at", and
"delay" means "in". A title, empty rows, other columns and spaces around a cell are passed over.
These have two readings, and are refused. JSON can hold any such text.

  1.82912E+18                          a spreadsheet has rounded it
  01/02/2027                           the day or the month may be first
  a column like "kee", and no "key"    the items would have no key
  spaces at either end inside quotes   they may or may not be meant
  CRLF in a cell, if rows end so too   the CR may come from a conversion
  quotes in TSV, but not its header    they may or may not be part of the text`,
		Example: "  rdelay import orders-copy orders.jsonl\n  rdelay import reminders schedule.csv --tz Asia/Shanghai --codec text",
		Args:    takes(2, 2),
	}
	var codec codecFlag
	codec.addTo(cmd)
	options := admin.ImportOptions{Warn: a.warning}
	addAgain(cmd, &options)
	return a.onQueue(cmd, func(ctx context.Context, q target, args []string) (err error) {
		options.Zone = a.zone
		if options.Codec, err = codec.codecFor(ctx, q); err != nil {
			return err
		}
		return a.withRereadable(ctx, args[0], func(file io.ReadSeeker) error {
			var wipe func()
			options.Progress, wipe = a.progress("importing")
			result, err := q.Import(ctx, file, options)
			if wipe(); err != nil {
				return a.importFailed(result.Stored, err)
			}
			return a.reportImported("", result)
		})
	})
}

func (a *app) restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore FILE",
		Short: "Import the queues of a backup under their own names",
		Long: `Import each queue of FILE, or of standard input if that is "-". It checks the whole file
first, adds to what the queues have, and resumes, as rdelay import does.`,
		Example: "  rdelay restore queues.jsonl.gz\n  rdelay restore queues.jsonl.gz --match tenant:42",
		Args:    takes(1, 1),
	}
	pattern := cmd.Flags().String("match", "*", "only the queues that fit this Redis `glob`")
	options := admin.ImportOptions{Warn: a.warning}
	addAgain(cmd, &options)
	cmd.RunE = a.connected(func(ctx context.Context, client *rdelay.Client, args []string) error {
		return a.withRereadable(ctx, args[0], func(file io.ReadSeeker) error {
			var wipe func()
			options.Progress, wipe = a.progress("restoring")
			queues, err := admin.Restore(ctx, client, file, *pattern, options)
			wipe()
			stored := 0
			for _, q := range queues {
				if stored += q.Stored; err == nil || q.Stored > 0 {
					err = errors.Join(err, a.reportImported(q.Queue, q.Imported))
				}
			}
			if err != nil {
				return a.importFailed(stored, err)
			}
			if len(queues) == 0 {
				a.warning("the backup has no queues")
			}
			return nil
		})
	})
	return cmd
}

func (a *app) importFailed(stored int, err error) error {
	if errors.Is(err, admin.ErrImportedBefore) {
		return answerNo("%w\nIf they were lost, and not cancelled, add --again", err)
	}
	if stored > 0 {
		fmt.Fprintf(a.stderr, "Stopped after %s. Run the same command to resume.\n", frontend.Count(stored, "item"))
	}
	return err
}

func (a *app) reportImported(queue string, result admin.Imported) error {
	line := "Imported " + frontend.Count(result.Stored, "item")
	if queue != "" {
		line += " into " + printable(queue)
	}
	line += "."
	if result.Duplicates > 0 {
		line += fmt.Sprintf(" Skipped %d whose ID or key the queue has.", result.Duplicates)
	}
	if result.Earlier > 0 {
		line += fmt.Sprintf(" Skipped %d imported before; see --again.", result.Earlier)
	}
	source := settingsJSON(result.Source)
	return report(a, importedJSON{queue, result.Stored, result.Duplicates, result.Earlier, source}, line+source.notApplied())
}
