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

const (
	maxSkew     = time.Second
	synchronize = "sudo timedatectl set-ntp true"
)

// refused reports whether err is Redis's own answer, and not a failure to get one.
func refused(err error) bool {
	_, ok := errors.AsType[redis.Error](err)
	return ok && !redis.IsAuthError(err)
}

func (c *checkup) persistence(ctx context.Context, master link.Node) error {
	advice := cure{"Unless replicas or your provider keep the data, turn the append-only file on, in redis-cli and in Redis's configuration.", "CONFIG SET appendonly yes"}
	fields, err := readInfo(ctx, master)
	if err != nil {
		return c.unchecked(TopicPersistence, err, cure{"Make sure that a restart of Redis keeps its data, as in redis-cli.", "INFO persistence"})
	}
	if fields["aof_enabled"] == "1" {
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
		c.add(SeverityWarning, TopicPermissions, "TIME is denied, so each host's own clock decides what is due, and skew cannot be checked", c.grant("+time"))
		return nil
	}
	if err := c.clockInScripts(ctx, master); err != nil {
		return err
	}
	if err != nil {
		return c.unchecked(TopicClock, err, cure{"Keep every host's clock synchronized.", synchronize})
	}
	// Redis read its clock at some point of the round trip, so only the excess counts.
	skew, direction := now.Sub(received), "behind"
	if ahead := sent.Sub(now); ahead > 0 {
		skew, direction = ahead, "ahead of"
	}
	if skew > maxSkew {
		c.add(SeverityWarning, TopicClock, fmt.Sprintf("this host's clock is %v %s Redis's", skew.Round(100*time.Millisecond), direction),
			cure{"Synchronize the clock of each host. Go goes by Redis's and Java by its own host's, so their items come early or late.", synchronize})
	}
	return nil
}

// clockInScripts finds a server, or a proxy, that answers TIME only outside a script.
func (c *checkup) clockInScripts(ctx context.Context, master link.Node) error {
	failure, err := master.Eval(ctx, scripts.Source("time"), nil).Text()
	if err != nil && !refused(err) { // a refusal of all scripts is found with the queue
		return err
	}
	if failure != "" {
		c.add(SeverityWarning, TopicClock, "TIME fails inside a script, so each host's own clock decides what is due: "+failure,
			cure{"Allow TIME in scripts if you can, and keep every host's clock synchronized.", synchronize})
	}
	return nil
}

// missingCommands reports whether queues can work without the commands.
func (c *checkup) missingCommands(commands []string) (usable bool) {
	enable := func(commands ...string) cure {
		return cure{"Use Redis 6.0.6 or later, with no rename-command for these; redis-cli shows whether they are there.", "COMMAND INFO " + strings.Join(commands, " ")}
	}
	var needed []string
	for _, command := range commands {
		switch command {
		case "BLPOP":
			c.addOnce(SeverityWarning, TopicCommands, "the server has no BLPOP, so Take polls every 50 ms, and Java's take fails", enable(command))
		case "BLMOVE":
			c.addOnce(SeverityNote, TopicCommands, "the server has no BLMOVE, so idle workers and TakeTo poll", cure{"BLMOVE needs Redis 6.2 or later; redis-cli tells the version.", "INFO server"})
		case "PUBLISH":
			c.addOnce(SeverityWarning, TopicCommands, "the server has no PUBLISH, so other processes' offers are found only by polling", enable(command))
		default:
			needed = append(needed, command)
		}
	}
	if needed != nil {
		c.addOnce(SeverityError, TopicCommands, "the server has no "+strings.Join(needed, ", "), enable(needed...))
	}
	return needed == nil
}
