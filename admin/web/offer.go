package web

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/frontend"
)

type offerForm struct {
	Name                       string // the queue's
	Payload, Codec, Class, Key string
	Replace                    bool
	When                       whenForm

	Codecs   []string
	Held     preview // of the queue's next item, if it has one
	Obstacle string
	Invalid  string
}

func (in *Inspector) codecs() []string {
	if in.options.Encoder == nil {
		return []string{frontend.TextCodec}
	}
	return in.options.Encoder.Codecs()
}

// showOffer proposes the codec and the class of the queue's items, since its consumers read those.
func (in *Inspector) showOffer(r *request) error {
	queue, err := in.openNamed(r)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(r.Context(), redisTimeout)
	defer cancel()
	example, err := frontend.Example(ctx, queue)
	if err != nil {
		return err
	}
	form := offerForm{Name: queue.Name(), Codec: frontend.TextCodec, When: whenForm{Mode: "in", Zone: r.zone.String()}}
	if example != nil {
		form.Held = in.detailOf(example)
	}
	if codec := frontend.GuessCodec(in.options.Decoder, example); slices.Contains(in.codecs(), codec) {
		if form.Codec = codec; form.Held.Class != "java.lang.String" {
			form.Class = form.Held.Class
		}
	}
	form.Obstacle = in.obstacleTo(form)
	return in.renderOffer(r, form, http.StatusOK)
}

// Example is the queue's next item, to show the form of a payload.
func (f offerForm) Example() string {
	if f.Held.Problem != "" {
		return ""
	}
	return frontend.Shorten(f.Held.text(), 1000)
}

// obstacleTo says why an item like the queue's next one cannot be offered, before the viewer types one.
func (in *Inspector) obstacleTo(form offerForm) string {
	if form.Class == "" || form.Held.Cut {
		return ""
	}
	if form.Payload = form.Held.text(); form.Held.Problem != "" {
		form.Payload = "{}"
	}
	if _, err := in.encode(form); err != nil {
		return messageOf(err)
	}
	return ""
}

func (in *Inspector) renderOffer(r *request, form offerForm, status int) error {
	form.Codecs = in.codecs()
	return in.render(r, page{template: "offer", status: status, Title: "Offer to " + form.Name, Content: form})
}

func (in *Inspector) offer(r *request) error {
	queue, err := in.openNamed(r)
	if err != nil {
		return err
	}
	get := r.PostForm.Get
	form := offerForm{
		Name: queue.Name(), Codec: cmp.Or(get("codec"), frontend.TextCodec), Class: strings.TrimSpace(get("class")), Key: get("key"),
		Replace: get("replace") != "", When: whenFormOf(r),
		Payload: strings.ReplaceAll(get("payload"), "\r\n", "\n"), // a browser sends every line break as CR LF
	}
	id, err := in.store(r, queue, form)
	if err != nil {
		// The form comes back, so that what was typed is not lost.
		e := explain(err)
		if form.Invalid = strings.TrimSpace(e.Message + "\n" + e.Advice); errors.Is(err, rdelay.ErrDuplicate) {
			form.Invalid = "An item with that key is waiting already. Tick the box to replace it."
		}
		return in.renderOffer(r, form, e.status)
	}
	in.directory.add(queue.Name())
	return r.redirect(itemLink(queue.Name(), id.String()).With("done", "offered").String())
}

func (in *Inspector) store(r *request, queue *admin.Queue, form offerForm) (id delayed.ID, err error) {
	payload, err := in.encode(form)
	if err != nil {
		return id, badRequest("%s", messageOf(err))
	}
	when, err := form.When.parse(r)
	if err != nil {
		return id, err
	}
	var options []delayed.OfferOption
	if form.Key != "" {
		options = append(options, delayed.WithKey(form.Key))
	}
	if form.Replace {
		options = append(options, delayed.WithReplace())
	}
	log := in.logger(r, "offer", queue).With("key", form.Key, "replace", form.Replace, "when", form.When.String(), "bytes", len(payload))
	err = in.change(r, log, func(ctx context.Context) (_ slog.Attr, err error) {
		id, err = queue.Offer(ctx, payload, when, options...)
		return slog.String("id", id.String()), err
	})
	return id, err
}

func (in *Inspector) encode(form offerForm) ([]byte, error) {
	switch {
	case form.Codec == frontend.TextCodec && form.Class != "":
		return nil, errors.New("the codec text stores no objects; empty the class, or choose the queue's codec")
	case form.Codec == frontend.TextCodec:
		return []byte(form.Payload), nil
	case in.options.Encoder == nil:
		return nil, errors.New("this inspector offers only text")
	}
	return in.options.Encoder.Encode(form.Codec, form.Class, form.Payload)
}
