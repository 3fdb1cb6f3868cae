package batch

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/rdelay/rdelay/internal/fault"
	"github.com/rdelay/rdelay/internal/scope"
)

type answer struct {
	out int
	err error
}

// stuck is a request whose call hangs until the test ends.
const stuck = -1

const secondCallAt = 16

// rig is a Batcher whose calls the test answers by hand. An answer is ten times
// its request.
type rig struct {
	t       *testing.T
	scope   *scope.Scope
	batcher *Batcher[int, int]
	sent    chan []int
	reply   chan answer // how many requests to answer, or an error
}

func withRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, scope: scope.New(), sent: make(chan []int), reply: make(chan answer)}
		defer r.scope.Close()
		fit := func(ins []int) int { return min(len(ins), 3) }
		r.batcher = New(r.scope, Config[int, int]{Fit: fit, SecondCallAt: secondCallAt, Send: func(ctx context.Context, ins []int) (outs []int, err error) {
			r.sent <- ins
			if ins[0] == stuck {
				<-ctx.Done()
				<-r.scope.Context().Done()
				return nil, ctx.Err()
			}
			reply := <-r.reply
			for _, in := range ins[:reply.out] {
				outs = append(outs, 10*in)
			}
			return outs, errors.Join(reply.err, ctx.Err())
		}})
		test(r)
	})
}

func (r *rig) do(ctx context.Context, in int) <-chan answer {
	done := make(chan answer, 1)
	go func() {
		out, err := r.batcher.Do(ctx, in)
		done <- answer{out, err}
	}()
	synctest.Wait()
	return done
}

func (r *rig) expectCall(want ...int) {
	r.t.Helper()
	if got := <-r.sent; !slices.Equal(got, want) {
		r.t.Errorf("a call carried %v, want %v", got, want)
	}
}

func (r *rig) expect(done <-chan answer, out int, err error) answer {
	r.t.Helper()
	got := <-done
	if got.out != out || !errors.Is(got.err, err) {
		r.t.Errorf("got %d, %v; want %d, %v", got.out, got.err, out, err)
	}
	return got
}

func TestRequestsWithinTheOverlapDoNotWait(t *testing.T) {
	withRig(t, func(r *rig) {
		r.batcher.config.Overlap = func() int { return 3 }
		var callers []<-chan answer
		for in := range 5 {
			callers = append(callers, r.do(r.t.Context(), in))
			if in < 3 {
				r.expectCall(in)
			}
		}
		r.reply <- answer{out: 1}
		r.expectCall(3, 4)
		synctest.Wait()
		for _, size := range []int{1, 1, 2} { // a channel serves its receivers in order
			r.reply <- answer{out: size}
		}
		for in, caller := range callers {
			r.expect(caller, 10*in, nil)
		}
	})
}

func TestCallersShareTheNextCall(t *testing.T) {
	withRig(t, func(r *rig) {
		var callers []<-chan answer
		for in := range 5 {
			callers = append(callers, r.do(r.t.Context(), in))
		}
		failure := errors.New("failure")
		r.expectCall(0)
		r.reply <- answer{err: failure}
		r.expectCall(1, 2, 3)
		r.reply <- answer{out: 2}
		r.expectCall(3, 4)
		r.reply <- answer{out: 2}

		r.expect(callers[0], 0, failure)
		for in := 1; in < 5; in++ {
			r.expect(callers[in], 10*in, nil)
		}
	})
}

// callsInFlight runs callers that each make a request, and another as soon as it is answered.
// It answers the oldest call that many times, and returns the sizes of those then in flight.
func callsInFlight(t *testing.T, callers, answers int) (sizes []int) {
	t.Helper()
	type pending struct {
		size   int
		answer chan struct{}
	}
	synctest.Test(t, func(t *testing.T) {
		s, inFlight := scope.New(), make(chan pending, callers)
		defer s.Close()
		batcher := New(s, Config[int, int]{SecondCallAt: secondCallAt, Fit: func(ins []int) int { return len(ins) }, Send: func(_ context.Context, ins []int) ([]int, error) {
			p := pending{len(ins), make(chan struct{})}
			inFlight <- p
			select {
			case <-p.answer:
			case <-s.Context().Done():
			}
			return ins, nil
		}})
		answered := make(chan int, callers)
		request := func(in int) {
			go func() {
				if out, err := batcher.Do(context.Background(), in); err == nil && out != in {
					t.Errorf("request %d got the answer to %d", in, out)
				}
				answered <- in
			}()
			synctest.Wait()
		}
		for in := range callers {
			request(in)
		}
		for range answers {
			close((<-inFlight).answer)
			synctest.Wait()
			for range len(answered) {
				request(<-answered)
			}
		}
		for range len(inFlight) {
			sizes = append(sizes, (<-inFlight).size)
		}
	})
	return sizes
}

func TestOnlyManyCallersGetASecondCall(t *testing.T) {
	for _, c := range []struct {
		callers, answers int
		want             []int
	}{
		{callers: secondCallAt, want: []int{1}},
		{callers: secondCallAt + 1, want: []int{1, secondCallAt}},
		{callers: 200, want: []int{1, secondCallAt}},
		{callers: 200, answers: 1, want: []int{secondCallAt, 100}},
	} {
		if got := callsInFlight(t, c.callers, c.answers); !slices.Equal(got, c.want) {
			t.Errorf("%d callers after %d answers have calls of %v in flight, want %v", c.callers, c.answers, got, c.want)
		}
	}
}

func TestManyCallersKeepTwoCallsInFlight(t *testing.T) {
	const callers = 64
	for answers := range 20 {
		sizes := callsInFlight(t, callers, answers)
		if len(sizes) != 2 || slices.Max(sizes) > callers/2 {
			t.Errorf("after %d answers, calls of %v are in flight; want two, of at most half the callers", answers, sizes)
		}
	}
}

func TestEachCallerCancelsAlone(t *testing.T) {
	withRig(t, func(r *rig) {
		ctx, cancel := context.WithCancel(r.t.Context())
		r.do(r.t.Context(), 0)
		inFlight, sharing := r.do(ctx, 1), r.do(r.t.Context(), 2)
		r.expectCall(0)
		r.reply <- answer{out: 1}
		r.expectCall(1, 2)
		queued, behind := r.do(ctx, 3), r.do(r.t.Context(), 4)

		cancel()
		if err := r.expect(inFlight, 0, fault.ErrOutcomeUnknown).err; !errors.Is(err, context.Canceled) {
			t.Errorf("%v does not say why", err)
		}
		if err := r.expect(queued, 0, context.Canceled).err; errors.Is(err, fault.ErrOutcomeUnknown) {
			t.Errorf("a request that was never sent has the error %v", err)
		}
		r.reply <- answer{out: 2}
		r.expectCall(4)
		r.reply <- answer{out: 1}
		r.expect(sharing, 20, nil)
		r.expect(behind, 40, nil)
	})
}

func TestACallThatNobodyAwaitsHoldsUpNobody(t *testing.T) {
	withRig(t, func(r *rig) {
		ctx, cancel := context.WithCancel(r.t.Context())
		abandoned, behind := r.do(ctx, stuck), r.do(r.t.Context(), 1)
		r.expectCall(stuck)
		cancel()
		r.expect(abandoned, 0, fault.ErrOutcomeUnknown)
		r.expectCall(1)
		r.reply <- answer{out: 1}
		r.expect(behind, 10, nil)
	})
}

func TestCloseFinishesTheCallInFlightAndRefusesTheRest(t *testing.T) {
	withRig(t, func(r *rig) {
		inFlight, queued := r.do(r.t.Context(), 1), r.do(r.t.Context(), 2)
		r.expectCall(1)
		go r.scope.Close()
		synctest.Wait()
		r.reply <- answer{out: 1}
		r.expect(inFlight, 10, nil)
		r.expect(queued, 0, fault.ErrClosed)
		r.expect(r.do(r.t.Context(), 3), 0, fault.ErrClosed)
	})
}

// Callers that give up at every stage must leave the counts right, or later requests stall.
func TestImpatientCallersLeaveNothingBehind(t *testing.T) {
	s := scope.New()
	defer s.Close()
	fit := func(ins []int) int { return min(len(ins), 40) }
	batcher := New(s, Config[int, int]{Fit: fit, SecondCallAt: secondCallAt, Send: func(_ context.Context, ins []int) ([]int, error) {
		runtime.Gosched()
		return ins[:1+len(ins)*3/4], nil
	}})
	var callers sync.WaitGroup
	for caller := range 100 {
		callers.Go(func() {
			for i := range 200 {
				ctx, cancel := context.WithCancel(t.Context())
				impatient := (caller+i/50)%4 != 0
				if impatient {
					go cancel()
				}
				out, err := batcher.Do(ctx, caller)
				if (err == nil && out != caller) || (err != nil && !impatient) {
					t.Errorf("caller %d got %d, %v", caller, out, err)
				}
				cancel()
			}
		})
	}
	callers.Wait()

	batcher.mu.Lock()
	defer batcher.mu.Unlock()
	if batcher.calls != 0 || batcher.awaited != 0 || len(batcher.waiting) != 0 || batcher.senders > 2 {
		t.Errorf("left over: %d calls, %d awaited, %d waiting, %d senders", batcher.calls, batcher.awaited, len(batcher.waiting), batcher.senders)
	}
}
