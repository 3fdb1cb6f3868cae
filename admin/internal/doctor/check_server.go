package doctor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/internal/link"
	"github.com/rdelay/rdelay/scripts"
)

const maxSkew = time.Second

// refused reports whether err is Redis's own answer, and not a failure to get one.
func refused(err error) bool {
	_, ok := errors.AsType[redis.Error](err)
	return ok && !redis.IsAuthError(err)
}

// eviction reads INFO, which managed services allow where they hide CONFIG.
func (c *checkup) eviction(ctx context.Context, master link.Node) error {
	const advice = "Set maxmemory-policy to noeviction. A full Redis then refuses offers, and goes on delivering."
	info := master.InfoMap(ctx, "memory")
	if info.Err() != nil {
		return c.unchecked(TopicEviction, info.Err(), "Make sure that maxmemory-policy is noeviction.")
	}
	policy := info.Item("Memory", "maxmemory_policy")
	switch {
	case policy == "noeviction":
	case policy == "":
		c.add(SeverityNote, TopicEviction, "eviction was not checked: INFO does not show maxmemory_policy", advice)
	case strings.HasPrefix(policy, "volatile-"):
		c.add(SeverityNote, TopicEviction, fmt.Sprintf("maxmemory-policy is %s, so a full Redis may drop a queue that has been given an expiry", policy), advice)
	case info.Item("Memory", "maxmemory") == "0":
		c.add(SeverityWarning, TopicEviction, fmt.Sprintf("maxmemory-policy is %s, which will drop whole queues if maxmemory is ever set", policy), advice)
	default:
		c.add(SeverityError, TopicEviction, fmt.Sprintf("maxmemory-policy is %s, so a full Redis drops whole queues", policy), advice)
	}
	return nil
}

func (c *checkup) persistence(ctx context.Context, master link.Node) error {
	const advice = "Set appendonly to yes, unless replicas or your provider keep the data."
	info := master.InfoMap(ctx, "persistence")
	if info.Err() != nil {
		return c.unchecked(TopicPersistence, info.Err(), "Make sure that a restart of Redis keeps its data.")
	}
	if info.Item("Persistence", "aof_enabled") == "1" {
		return nil
	}
	config, err := master.ConfigGet(ctx, "save").Result()
	switch snapshots, shown := config["save"]; {
	case err != nil && !refused(err):
		return err
	case !shown:
		c.add(SeverityNote, TopicPersistence, "there is no append-only file, and CONFIG does not tell whether snapshots are taken", advice)
	case snapshots == "":
		c.add(SeverityWarning, TopicPersistence, "there is no append-only file and no snapshot, so a restart loses every item", advice)
	default:
		c.add(SeverityNote, TopicPersistence, "there are only snapshots, so a crash loses recent offers and delivers recent items again", advice)
	}
	return nil
}

func (c *checkup) clock(ctx context.Context, master link.Node) error {
	sent := time.Now()
	now, err := master.Time(ctx).Result()
	received := time.Now()
	if redis.IsPermissionError(err) {
		c.add(SeverityWarning, TopicPermissions, "TIME is denied, so each host's own clock decides what is due, and skew cannot be checked",
			"Add +time to the user's ACL.")
		return nil
	}
	if err := c.clockInScripts(ctx, master); err != nil {
		return err
	}
	if err != nil {
		return c.unchecked(TopicClock, err, "Keep every host's clock synchronized.")
	}
	// Redis read its clock at some point of the round trip, so only the excess counts.
	skew, direction := now.Sub(received), "behind"
	if ahead := sent.Sub(now); ahead > 0 {
		skew, direction = ahead, "ahead of"
	}
	if skew > maxSkew {
		c.add(SeverityWarning, TopicClock, fmt.Sprintf("this host's clock is %v %s Redis's", skew.Round(100*time.Millisecond), direction),
			"Synchronize the clocks. Go goes by Redis's clock and Java by its own host's, so their items come early or late.")
	}
	return nil
}

// clockInScripts finds a server, or a proxy, that answers TIME only outside a script.
func (c *checkup) clockInScripts(ctx context.Context, master link.Node) error {
	failure, err := master.Eval(ctx, scripts.Sources()["time"], nil).Text()
	if err != nil && !refused(err) { // a refusal of all scripts is found with the queue
		return err
	}
	if failure != "" {
		c.add(SeverityWarning, TopicClock, "TIME fails inside a script, so each host's own clock decides what is due: "+failure,
			"Allow TIME in scripts if you can, and keep every host's clock synchronized.")
	}
	return nil
}

// missingCommands reports whether queues can work without the commands.
func (c *checkup) missingCommands(commands []string) (usable bool) {
	var needed []string
	for _, command := range commands {
		switch command {
		case "BLPOP":
			c.addOnce(SeverityWarning, TopicCommands, "the server has no BLPOP, so Take polls every 50 ms, and Java's take fails",
				"Enable BLPOP if you can.")
		case "BLMOVE":
			c.addOnce(SeverityNote, TopicCommands, "the server has no BLMOVE, so idle workers and TakeTo poll",
				"BLMOVE needs Redis 6.2 or later.")
		case "PUBLISH":
			c.addOnce(SeverityWarning, TopicCommands, "the server has no PUBLISH, so other processes' offers are found only by polling",
				"Enable PUBLISH if you can, and keep a Go process transferring.")
		default:
			needed = append(needed, command)
		}
	}
	if needed != nil {
		c.addOnce(SeverityError, TopicCommands, "the server has no "+strings.Join(needed, ", "),
			"Use Redis 6.0.6 or later, and do not rename or disable these commands.")
	}
	return needed == nil
}
