package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/delayed"
	"github.com/rdelay/rdelay/internal/format"
	"github.com/rdelay/rdelay/internal/frontend"
)

type offerForm struct {
	Name                       string // the queue's
	Payload, Codec, Class, Key string
	Replace                    bool
	When                       whenForm

	Proposed string // the codec that the form came with, as opposed to one that the viewer chose
	Codecs   []string
	Held     preview // of the queue's next item, if it has one
	Obstacle string
	Invalid  string
}

// textOnly is the encoder of an inspector that was given none.
type textOnly struct{}

func (textOnly) Codecs() []string { return []string{format.Text} }

func (textOnly) Encode(codec, class, text string) ([]byte, error) {
	if codec != format.Text || class != "" {
		return nil, errors.New("this inspector offers only text")
	}
	return []byte(text), nil
}

func (in *Inspector) encoder() compat.Encoder {
	if in.options.Encoder == nil {
		return textOnly{}
	}
	return in.options.Encoder
}

// showOffer proposes the codec and the class of the queue's items, since its consumers read those.
func (in *Inspector) showOffer(r *request, queue *admin.Queue) error {
	encoder, err := in.encoderFor(r, queue)
	if err != nil {
		return err
	}
	form := offerForm{Name: queue.Name(), When: whenForm{Mode: "in", Zone: r.zone.String()}}
	if encoder.Example != nil {
		form.Held = in.detailOf(encoder.Example)
	}
	form.Codec, form.Class = encoder.Proposal()
	form.Proposed, form.Obstacle = form.Codec, in.obstacleTo(form, encoder)
	return in.renderOffer(r, form, http.StatusOK)
}

func (in *Inspector) encoderFor(r *request, queue *admin.Queue) (*frontend.QueueEncoder, error) {
	ctx, cancel := context.WithTimeout(r.Context(), redisTimeout)
	defer cancel()
	return frontend.NewQueueEncoder(ctx, in.client, queue.Name(), in.encoder())
}

// Example is the queue's next item, to show the form of a payload.
func (f offerForm) Example() string {
	if f.Held.Problem != "" {
		return ""
	}
	return frontend.Shorten(f.Held.text(), 1000)
}

// obstacleTo says why an item like the queue's next one cannot be offered, before the viewer types one.
func (in *Inspector) obstacleTo(form offerForm, encoder format.Encoder) string {
	if form.Codec == "" || form.Class == "" && slices.Contains(in.encoder().Codecs(), form.Codec) {
		return ""
	}
	if _, err := encoder.Encode("", form.Class, "null"); err != nil { // which suits any class
		return messageOf(err)
	}
	return ""
}

func (in *Inspector) renderOffer(r *request, form offerForm, status int) error {
	form.Codecs = in.encoder().Codecs()
	return in.render(r, page{template: "offer", status: status, Title: "Offer to " + form.Name, Content: form})
}

func (in *Inspector) offer(r *request, queue *admin.Queue) error {
	get := r.PostForm.Get
	form := offerForm{
		Name: queue.Name(), Codec: get("codec"), Class: strings.TrimSpace(get("class")), Key: get("key"),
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
	payload, err := in.encode(r, queue, form)
	if err != nil {
		return id, err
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

func (in *Inspector) encode(r *request, queue *admin.Queue, form offerForm) ([]byte, error) {
	encoder, err := in.encoderFor(r, queue)
	if err != nil {
		return nil, err
	}
	// A proposal that was left as it was settles nothing that the queue's items leave open.
	if proposed, _ := encoder.Proposal(); form.Codec == proposed && r.PostForm.Get("proposed") == proposed {
		form.Codec = ""
	}
	switch payload, err := encoder.Encode(form.Codec, form.Class, form.Payload); {
	case errors.Is(err, format.ErrUnknown):
		return nil, badRequest("%s; choose the codec of its consumers", messageOf(err))
	case err != nil:
		return nil, badRequest("%s", messageOf(err))
	default:
		return payload, nil
	}
}
