package main

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/delayed"
)

// placedJSON is where an offer or a reschedule put an item.
type placedJSON struct {
	ID     string `json:"id"`
	TimeMS int64  `json:"time_ms"`
}

func (a *app) reportPlaced(id delayed.ID) error {
	return report(a, placedJSON{id.String(), id.Due().UnixMilli()}, id.String())
}

type offerFlags struct {
	due          dueFlags
	codec        codecFlag
	options      []delayed.OfferOption
	replace, raw bool
}

func (a *app) offerCommand() *cobra.Command {
	var f offerFlags
	cmd := a.onQueue(&cobra.Command{
		Use:   "offer QUEUE [PAYLOAD...] (--in DELAY | --at TIME)",
		Short: "Store items that fall due later, and print their IDs",
		Long: `Offer each payload or, with none, each line of standard input that is not blank.

It is stored in the format that the queue's items or its record show. Give an object as JSON, with
--classpath. A new queue needs --codec, and for objects --class.`,
		Example: `  rdelay offer orders '{"id":42}' --in 30m --classpath app.jar
  rdelay offer reminders call-ann --at '2027-01-05 09:00:00' --tz Europe/Paris --key ann
  seq 3 | rdelay offer numbers --in 2d --codec text`,
		Args: takes(1, -1),
	}, func(ctx context.Context, q target, payloads []string) error { return a.offer(ctx, q, payloads, &f) })
	f.due.addTo(cmd)
	f.codec.addTo(cmd)
	cmd.Flags().Func("key", "name the item by a `key`, which no other pending item may have", func(key string) error {
		f.options = []delayed.OfferOption{delayed.WithKey(key)}
		return nil
	})
	cmd.Flags().BoolVar(&f.replace, "replace", false, "take the place of the pending item with that key")
	cmd.Flags().BoolVar(&f.raw, "raw", false, "offer all of standard input as one payload, byte for byte")
	cmd.MarkFlagsMutuallyExclusive("raw", "codec")
	cmd.MarkFlagsMutuallyExclusive("raw", "class")
	return cmd
}

func (a *app) offer(ctx context.Context, q target, payloads []string, f *offerFlags) error {
	switch {
	case f.raw && len(payloads) > 0:
		return badInput("--raw reads standard input, and takes no payload")
	case f.options != nil && len(payloads) > 1:
		return badInput("--key names one item, so it cannot go with %d payloads", len(payloads))
	case f.replace && f.options == nil:
		return badInput("--replace needs --key")
	case f.replace:
		f.options = append(f.options, delayed.WithReplace())
	}
	due, err := f.due.parse(a.zone)
	if err != nil {
		return err
	}
	queue, err := q.open(ctx, delayed.WithoutTransfer())
	if err != nil {
		return err
	}
	call := context.WithoutCancel(ctx) // Ctrl-C must not leave it unknown whether an item was stored
	store := func(payload []byte) (err error) {
		var id delayed.ID
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case due.At != nil:
			id, err = queue.OfferAt(call, payload, *due.At, f.options...)
		default:
			id, err = queue.Offer(call, payload, due.Delay, f.options...)
		}
		if errors.Is(err, rdelay.ErrDuplicate) {
			return answerNo("%w, as %v; --replace would take its place", err, id)
		}
		if err != nil {
			return err
		}
		return a.reportPlaced(id)
	}

	codec, err := f.codec.codecFor(ctx, q)
	if err != nil {
		return err
	}
	if f.raw {
		payload, err := io.ReadAll(io.LimitReader(interruptible(ctx, a.stdin), int64(a.maxPayload)<<20+1))
		if err != nil {
			return err
		}
		if len(payload) > a.maxPayload<<20 {
			return badInput("standard input has over %d MiB; see --max-payload", a.maxPayload)
		}
		if err := codec.Check(payload); err != nil {
			return err
		}
		return store(payload)
	}
	return a.eachArgument(ctx, payloads, func(text string) error {
		payload, err := codec.Encode(text)
		if err != nil {
			return badInput("%w", err)
		}
		return store(payload)
	})
}
