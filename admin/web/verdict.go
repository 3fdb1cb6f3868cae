package web

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/internal/doctor"
	"github.com/rdelay/rdelay/internal/frontend"
	"github.com/rdelay/rdelay/internal/shellword"
)

// finding is an [admin.Finding] as the pages show it.
type finding struct{ admin.Finding }

// Level is the finding's class in the style sheet.
func (f finding) Level() string {
	if f.Topic == doctor.TopicPaused {
		return "paused"
	}
	return string(f.Severity) + "-finding"
}

// Label is the text of its badge.
func (f finding) Label() string {
	if f.Age < doctor.MaxOverdue || f.Topic == doctor.TopicPaused {
		return f.Summary
	}
	return f.Summary + " " + duration(f.Age)
}

// Link leads to the tab that has the trouble.
func (f finding) Link() link {
	if f.Topic == doctor.TopicRepeat {
		return queueLink(f.Queue).With("state", repeatsTab)
	}
	return stateNamed(f.State).in(queueLink(f.Queue))
}

// ID names the element with its command, for the button that copies it.
func (f finding) ID() string {
	return fmt.Sprintf("command-%s-%x", f.Topic, crc32.ChecksumIEEE([]byte(f.Server+f.Command)))
}

// topicRanks orders the findings of one severity. A topic that is not here has 0. A server
// that refuses writes may be the cause of all else.
var topicRanks = map[admin.Topic]int{
	doctor.TopicWrites: -2, doctor.TopicMemory: -2, doctor.TopicUnreachable: -1, doctor.TopicKeyType: -1, doctor.TopicPaused: 1, doctor.TopicSubscriber: 2,
}

func byUrgency(a, b finding) int {
	return cmp.Or(doctor.CompareSeverity(a.Severity, b.Severity), topicRanks[a.Topic]-topicRanks[b.Topic], cmp.Compare(b.Age, a.Age))
}

// sentence gives a problem a capital and a full stop.
func sentence(problem string) string {
	first, size := utf8.DecodeRuneInString(problem)
	return string(unicode.ToUpper(first)) + problem[size:] + "."
}

func perMinute(perSecond float64) string { return frontend.Number(int(math.Round(60 * perSecond))) }

// verdict is every finding, the most urgent first. All pages take theirs from one, so they agree.
type verdict []finding

// verdictOn adds what the last checkup has found to the findings of a reading.
func (in *Inspector) verdictOn(read []admin.Finding) (v verdict) {
	type subject struct {
		topic         admin.Topic
		queue, server string
	}
	fresh := map[subject]bool{}
	for _, f := range read {
		fresh[subject{f.Topic, f.Queue, f.Server}], v = true, append(v, finding{f})
	}
	for _, f := range in.checkups.snapshot().findings {
		if !fresh[subject{f.Topic, f.Queue, f.Server}] {
			v = append(v, finding{f})
		}
	}
	for i := range v {
		v[i].Command = shellword.WithFlags(v[i].Command, in.options.CommandFlags)
	}
	slices.SortStableFunc(v, byUrgency)
	return v
}

func (in *Inspector) verdictOf(o *overview) verdict {
	read := o.Findings()
	if o.scanErr != nil && !slices.ContainsFunc(o.Servers, func(s admin.ServerHealth) bool { return s.Err != nil }) {
		read = append(read, admin.Finding{
			Severity: admin.SeverityWarning, Topic: doctor.TopicUnreachable, Summary: "Not scanned",
			Problem: "some queues may be missing, as Redis could not be scanned: " + messageOf(o.scanErr),
			Advice:  "Mend that, and see that this finds them.", Command: "rdelay queues",
		})
	}
	return in.verdictOn(read)
}

// problems leaves out the notes.
func (v verdict) problems() verdict {
	if i := slices.IndexFunc(v, func(f finding) bool { return f.Severity == admin.SeverityNote }); i >= 0 {
		return v[:i]
	}
	return v
}

// byQueue has the findings about servers under "".
func (v verdict) byQueue() map[string]verdict {
	groups := map[string]verdict{}
	for _, f := range v {
		groups[f.Queue] = append(groups[f.Queue], f)
	}
	return groups
}

// problems returns those of the last overview, for the count on every page.
func (in *Inspector) problems() verdict {
	if o := in.lastOverview.Load(); o != nil {
		return in.verdictOf(o).problems()
	}
	return nil
}

// troublesOf returns a queue's problems, after the errors of its master.
func (in *Inspector) troublesOf(health admin.Health) verdict {
	groups := in.verdictOn(health.Findings()).problems().byQueue()
	ofServer := slices.DeleteFunc(groups[""], func(f finding) bool {
		return f.Severity != admin.SeverityError || f.Server != "" && f.Server != health.Servers[0].Addr
	})
	return append(ofServer, groups[health.Queues[0].Name]...)
}
