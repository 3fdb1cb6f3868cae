package store

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/rdelay/rdelay/internal/link"
)

var (
	claimScript = link.NewScript("claim", link.Consuming)
	lookScript  = link.NewScript("claim", link.Repeatable)
)

// Claim is an item under lease.
type Claim struct {
	ID      string
	Lease   string
	Attempt int
	Payload []byte
}

// ClaimRequest asks for items.
type ClaimRequest struct {
	Token       string // used only once
	Lease       time.Duration
	Limit       int
	ReadyFirst  bool // before due retries, except those that were kept unfinished
	MaxInFlight int  // the most leases that the queue may have; 0 for any number
}

// Claimed is the result of one claim call.
type Claimed struct {
	Claims   []Claim
	Expired  []Claim       // any worker's, with no Payload
	Backlog  int           // ready items and due retries that are left
	Wait     time.Duration // with no backlog, until a retry or a lease falls due; otherwise negative
	Vanished int           // retries whose payload was evicted
	InFlight int           // counted only under a MaxInFlight
	Paused   bool
}

// Claim leases up to MaxLeases items.
func (r *Round) Claim(q *Queue, request ClaimRequest) *Answer[Claimed] {
	args := []any{callerClock(), request.Token, request.Lease.Milliseconds(), min(request.Limit, MaxLeases), flag(request.ReadyFirst), request.MaxInFlight}
	return addScript(r, q, claimScript, func(reply link.Reply) Claimed { return claimedOf(reply, request.Token) }, args)
}

// Look is a claim of no items.
func (r *Round) Look(q *Queue, maxInFlight int) *Answer[Claimed] {
	return addScript(r, q, lookScript, func(reply link.Reply) Claimed { return claimedOf(reply, "") }, []any{callerClock(), "", 0, 0, "", maxInFlight})
}

// Claim is [Round.Claim] by itself.
func (q *Queue) Claim(ctx context.Context, token string, lease time.Duration, limit int) (Claimed, error) {
	var round Round
	answer := round.Claim(q, ClaimRequest{Token: token, Lease: lease, Limit: limit})
	round.Send(ctx, q.link.Background)
	return answer.Value, answer.Err
}

func claimedOf(reply link.Reply, token string) Claimed {
	retries, fresh := reply.At(0), reply.At(1)
	result := Claimed{
		Claims:   make([]Claim, 0, retries.Len()/3+fresh.Len()),
		Backlog:  reply.At(3).Int(),
		Wait:     time.Duration(min(reply.At(4).Int64(), time.Hour.Milliseconds())) * time.Millisecond,
		Vanished: reply.At(5).Int(),
		Paused:   reply.At(6).Bool(),
		InFlight: reply.At(7).Int(),
	}
	for row := range retries.Rows(3) {
		id := row.At(0).Text()
		result.Claims = append(result.Claims, Claim{ID: id, Lease: id + " " + token, Attempt: row.At(1).Int(), Payload: row.At(2).Bytes()})
	}
	for i := range fresh.Len() {
		id := token + "." + strconv.Itoa(i+1)
		result.Claims = append(result.Claims, Claim{ID: id, Lease: id, Attempt: 1, Payload: fresh.At(i).Bytes()})
	}
	for row := range reply.At(2).Rows(2) {
		lease := row.At(0).Text()
		id, _, _ := strings.Cut(lease, " ")
		result.Expired = append(result.Expired, Claim{ID: id, Lease: lease, Attempt: row.At(1).Int()})
	}
	return result
}
