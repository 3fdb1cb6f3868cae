package web

import (
	"context"
	"log/slog"
	"net/http"
	"slices"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/internal/handle"
	"github.com/rdelay/rdelay/internal/shellword"
	"github.com/rdelay/rdelay/internal/store"
)

// open returns the queue that the request names.
func (in *Inspector) open(r *request) (*admin.Queue, error) {
	queue, _, err := in.identify(r)
	return queue, err
}

// openNamed is open for a change that would deliver to the queue's ready list, or record
// its name. A link on the first page may hold a name that is only a guess.
func (in *Inspector) openNamed(r *request) (*admin.Queue, error) {
	queue, alias, err := in.identify(r)
	if alias != "" {
		return nil, refuse(http.StatusConflict, "The queue's name is in doubt",
			"Its consumers may read %.100q or %.100q. Say which on the queue's page. Nothing was changed.", queue.Name(), alias)
	}
	return queue, err
}

// identify is open, and also returns the other name if the queue's is in doubt.
func (in *Inspector) identify(r *request) (queue *admin.Queue, alias string, err error) {
	name, listed := r.name("queue"), in.options.Queues != nil
	if name == "" {
		return nil, "", badRequest("The address names no queue.")
	}
	if listed && !slices.Contains(in.options.Queues, name) {
		return nil, "", refuse(http.StatusNotFound, "No such queue", "This inspector serves only the queues on its first page.")
	}
	core, err := handle.Attach(in.client, name)
	if err != nil {
		return nil, "", err
	}
	ctx, cancel := context.WithTimeout(r.Context(), redisTimeout)
	defer cancel()
	presence, err := core.Store.Presence(ctx)
	switch {
	case err != nil:
		return nil, "", core.Fail("open", err)
	case core.Store.CheckName(presence.Name) != nil && (presence.IsQueue || listed):
		return nil, "", refuse(http.StatusNotFound, "The queue has another name", "%s", messageOf(core.Store.CheckName(presence.Name)))
	case listed:
	case store.Reserved(name), presence.HasReady && !presence.IsQueue && !in.directory.knows(name):
		return nil, "", refuse(http.StatusNotFound, "No such queue",
			"Nothing shows that this list is a delayed queue. If it is one, run: %s", in.registerCommand(name))
	case presence.IsQueue && presence.Name == "":
		alias = store.Twin(name)
	}
	queue, err = admin.Open(in.client, name)
	return queue, alias, err
}

func (in *Inspector) registerCommand(name string) string {
	return shellword.WithFlags(shellword.Command("register", name, ""), in.options.CommandFlags)
}

// register ends the doubt about a name. It overrules no record, as the command can.
func (in *Inspector) register(r *request, queue *admin.Queue) error {
	err := in.change(r, in.logger(r, "register", queue), func(ctx context.Context) (slog.Attr, error) { return slog.Attr{}, queue.Register(ctx) })
	if err != nil {
		return err
	}
	in.directory.add(queue.Name())
	return r.redirect(queueLink(queue.Name()).String())
}
