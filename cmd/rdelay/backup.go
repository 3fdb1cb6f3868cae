package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/admin"
)

func (a *app) exportCommand() *cobra.Command {
	return a.onQueue(&cobra.Command{
		Use:   "export QUEUE",
		Short: "Write every item to standard output, as JSON Lines",
		Long: `Write the items of every state, with every byte, ID, key and time, and move none.
On a queue in use, an item that moves on meanwhile may be written twice.`,
		Example: "  rdelay export orders > orders.jsonl",
		Args:    takes(1, 1),
	}, a.export)
}

func (a *app) export(ctx context.Context, q target, _ []string) error {
	stats, err := q.Stats(ctx)
	if err != nil {
		return err
	}
	progress, wipe := a.progress("exporting")
	if isTerminal(a.stdout) {
		progress = nil
	}
	n, err := q.Export(ctx, a.stdout, admin.ExportOptions{Progress: progress})
	if wipe(); err != nil {
		return err
	}
	fmt.Fprintf(a.stderr, "Exported %s.\n", count(n, "item"))
	if orphans := stats.Listed - stats.Pending; orphans > 0 {
		return answerNo("the export lacks %s that only the order list holds; run doctor --repair, and export again", count(orphans, "item"))
	}
	return nil
}

// importedJSON is the result of an import.
type importedJSON struct {
	Stored     int `json:"stored"`
	Duplicates int `json:"duplicates"`
	Earlier    int `json:"earlier"`
}

func (a *app) importCommand() *cobra.Command {
	var codec codecFlag
	cmd := &cobra.Command{
		Use:   "import QUEUE FILE",
		Short: "Add the items of an export or of a written schedule",
		Long: `Add the items of FILE, or of standard input if that is "-". A schedule has one
object a line, with a payload, a time or a delay, and perhaps a key:

  {"payload": "order-42", "at": "2027-01-05 09:00:00", "key": "order-42"}
  {"payload": {"remind": 7}, "in": "2d"}

Every line is checked before anything is written. Redis records the progress, so
running the same import again resumes it and doubles nothing.`,
		Example: "  rdelay import orders-copy orders.jsonl\n  rdelay import reminders schedule.jsonl --tz Asia/Shanghai --codec text",
		Args:    takes(2, 2),
	}
	codec.addTo(cmd)
	again := cmd.Flags().Bool("again", false, "import the file even though it has been imported before")
	return a.onQueue(cmd, func(ctx context.Context, q target, args []string) (err error) {
		options := admin.ImportOptions{Zone: a.zone, Again: *again}
		if options.Codec, err = codec.codecFor(ctx, q); err != nil {
			return err
		}
		return a.withRereadable(ctx, args[0], func(file io.ReadSeeker) error { return a.importFile(ctx, q, file, options) })
	})
}

func (a *app) importFile(ctx context.Context, q target, file io.ReadSeeker, options admin.ImportOptions) error {
	var wipe func()
	options.Progress, wipe = a.progress("importing")
	result, err := q.Import(ctx, file, options)
	if wipe(); err != nil {
		if result.Stored > 0 {
			fmt.Fprintf(a.stderr, "Stopped after %s. Run the same command to resume.\n", count(result.Stored, "item"))
		}
		return err
	}
	line := fmt.Sprintf("Imported %s.", count(result.Stored, "item"))
	if result.Duplicates > 0 {
		line += fmt.Sprintf(" Skipped %d whose ID or key the queue has.", result.Duplicates)
	}
	if result.Earlier > 0 {
		line += fmt.Sprintf(" Skipped %d imported before; see --again.", result.Earlier)
	}
	return report(a, importedJSON(result), line)
}

// withRereadable opens a file, and copies it to a temporary one if it is a stream.
func (a *app) withRereadable(ctx context.Context, path string, use func(io.ReadSeeker) error) error {
	var stream io.Reader
	if path == "-" {
		stream = interruptible(ctx, a.stdin)
	} else {
		file, err := os.Open(path)
		if err != nil {
			return badInput("%w", err)
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return use(file)
		}
		stream = interruptible(ctx, file)
	}
	spool, err := os.CreateTemp("", "rdelay-import-")
	if err != nil {
		return err
	}
	defer os.Remove(spool.Name())
	defer spool.Close()
	if _, err := io.Copy(spool, stream); err != nil {
		return err
	}
	return use(spool)
}
