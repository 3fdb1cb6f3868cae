package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/internal/store"
)

// Shares of maxmemory. A full Redis hovers just under the limit, as clients come and go.
const (
	nearlyFull = 0.90
	full       = 0.98
)

// Server is what a master says of itself, as in admin.ServerHealth.
type Server struct {
	Version           string
	Memory, MaxMemory int64
	Findings          []Finding
}

// info has the fields of INFO, which managed services allow where they hide CONFIG.
type info map[string]string

func readInfo(ctx context.Context, master link.Node) (info, error) {
	text, err := master.Info(ctx).Result()
	fields := info{}
	for line := range strings.Lines(text) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			fields[name] = value
		}
	}
	return fields, err
}

func (i info) number(field string) int64 {
	n, _ := strconv.ParseInt(i[field], 10, 64)
	return n
}

// fullness leaves out the buffers that Redis does not count against maxmemory.
func (i info) fullness() float64 {
	if i.number("maxmemory") == 0 {
		return 0
	}
	return float64(i.number("used_memory")-i.number("mem_not_counted_for_evict")) / float64(i.number("maxmemory"))
}

// mayRefuseWrites is also true if INFO tells nothing.
func (i info) mayRefuseWrites() bool {
	return i["role"] == "" || i["min_slaves_good_slaves"] != "" || i.fullness() >= nearlyFull ||
		i["rdb_last_bgsave_status"] == "err" || i["aof_last_write_status"] == "err"
}

// ReadServer judges a master by the rules that are cheap enough to ask often. It takes the
// name of any queue there, or "". The error is for a master that cannot serve reads.
func ReadServer(ctx context.Context, master link.Node, queue string) (Server, error) {
	fields, err := readInfo(ctx, master)
	if err != nil && !link.Refused(err) {
		return Server{}, err
	}
	if fields["loading"] == "1" {
		return Server{}, fmt.Errorf("it is loading its data, and has read %s%%", fields["loading_loaded_perc"])
	}
	// Only a write shows for certain that writes work. This one changes nothing, but for a
	// read-only user it is a line in the ACL's log, so it is not sent without cause.
	var refusal string
	if fields.mayRefuseWrites() {
		err := master.Do(ctx, "set", store.ProbeKey(cmp.Or(queue, "server")), "", "xx").Err()
		if err != nil && !refused(err) {
			return Server{}, err
		} else if err != nil && !errors.Is(err, redis.Nil) {
			refusal = err.Error()
		}
	}
	r := &report{server: master.Addr}
	r.writes(fields, refusal)
	r.memory(fields, refusal)
	r.eviction(fields)
	return Server{cmp.Or(fields["valkey_version"], fields["redis_version"]), fields.number("used_memory"), fields.number("maxmemory"), r.findings}, nil
}

// Unreachable returns the finding for a master that cannot serve reads while others can.
func Unreachable(addr string, err error) Finding {
	r := &report{server: addr}
	return *r.add(SeverityError, TopicUnreachable, "its queues cannot be read: "+err.Error(),
		cure{"Start that master, or promote a replica of it. In redis-cli, another node tells which there are.", "CLUSTER NODES"})
}

func (r *report) writes(i info, refusal string) {
	const stops = ", so nothing can be offered, transferred or taken"
	switch {
	case i["role"] == "slave" || strings.HasPrefix(refusal, "READONLY"):
		r.add(SeverityError, TopicWrites, "this server is a replica"+stops,
			cure{"Connect to its master, which redis-cli tells, or through Sentinel.", "INFO replication"}).Summary = "Read-only replica"
	case i["min_slaves_good_slaves"] == "0" || strings.HasPrefix(refusal, "NOREPLICAS"):
		r.add(SeverityError, TopicWrites, "fewer replicas answer than min-replicas-to-write asks for"+stops,
			cure{"Bring the replicas back. To write without them meanwhile, at the risk of losing that in a failover, use redis-cli.", "CONFIG SET min-replicas-to-write 0"}).Summary = "Too few replicas"
	case i["aof_last_write_status"] == "err" || strings.HasPrefix(refusal, "MISCONF"):
		r.add(SeverityError, TopicWrites, "Redis cannot write to its disk"+stops,
			cure{"Read Redis's log, and make room on its disk. Then save, in redis-cli.", "BGSAVE"}).Summary = "Cannot save"
	}
}

func (r *report) memory(i info, refusal string) {
	more := cure{"Let consumers empty the queues, delete other data, or raise the limit in redis-cli if the host has the memory.", "INFO memory"}
	usage := ""
	if limit := i.number("maxmemory"); limit > 0 {
		usage = fmt.Sprintf(", at %.0f%% of its maxmemory of %s", 100*i.fullness(), i["maxmemory_human"])
		more.command = fmt.Sprintf("CONFIG SET maxmemory %dmb", max(limit, i.number("used_memory"))*3/2>>20+1)
	}
	switch oom := strings.HasPrefix(refusal, "OOM"); {
	case !oom && strings.HasPrefix(i["maxmemory_policy"], "allkeys-"): // a cache is always full, and eviction is its finding
	case oom || i.fullness() >= full:
		r.add(SeverityError, TopicMemory, "Redis is full"+usage+", so it refuses offers", more)
	case i.fullness() >= nearlyFull:
		r.add(SeverityWarning, TopicMemory, "Redis is nearly full"+usage, more).Summary = "Nearly full"
	}
}

func (r *report) eviction(i info) {
	keep := cure{"Turn eviction off, in redis-cli and in Redis's configuration. A full Redis then refuses offers, and goes on delivering.", "CONFIG SET maxmemory-policy noeviction"}
	switch policy := i["maxmemory_policy"]; {
	case policy == "noeviction":
	case policy == "":
		r.add(SeverityNote, TopicEviction, "memory and eviction were not checked, since INFO is denied or does not show them",
			cure{"Make sure that the policy is noeviction, as in redis-cli.", "CONFIG GET maxmemory-policy"})
	case strings.HasPrefix(policy, "volatile-"):
		r.add(SeverityNote, TopicEviction, fmt.Sprintf("the maxmemory-policy is %s, so a full Redis may drop a queue that has been given an expiry", policy), keep)
	case i["maxmemory"] == "0":
		r.add(SeverityWarning, TopicEviction, fmt.Sprintf("the maxmemory-policy is %s, which will drop whole queues if maxmemory is ever set", policy), keep)
	default:
		r.add(SeverityError, TopicEviction, fmt.Sprintf("the maxmemory-policy is %s, so a full Redis drops whole queues", policy), keep)
	}
}
