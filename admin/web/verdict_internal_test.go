package web

import (
	"testing"
	"time"

	"github.com/rdelay/rdelay/admin"
	"github.com/rdelay/rdelay/admin/internal/doctor"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestAServersErrorComesBeforeItsQueues(t *testing.T) {
	v := new(Inspector).verdictOn([]admin.Finding{
		{Severity: admin.SeverityWarning, Topic: doctor.TopicEviction},
		{Severity: admin.SeverityError, Topic: doctor.TopicOverdue, Queue: "q", Age: time.Minute},
		{Severity: admin.SeverityError, Topic: doctor.TopicWrites},
	})
	te.Equal(t, "topics", []admin.Topic{v[0].Topic, v[1].Topic, v[2].Topic}, []admin.Topic{doctor.TopicWrites, doctor.TopicOverdue, doctor.TopicEviction})
}

func TestAFailedCheckupKeepsTheEarlierFindings(t *testing.T) {
	e := te.New(t)
	in := New(e.Client, Options{Queues: []string{"q"}})
	defer in.Close()
	earlier := []admin.Finding{{Severity: admin.SeverityWarning, Topic: doctor.TopicSubscriber, Queue: "q"}}
	in.checkups.latest.findings = earlier
	te.OK(t, e.Client.Close())
	in.runCheckup(e.Ctx)
	latest := in.checkups.snapshot()
	te.Equal(t, "it failed", latest.err != nil, true)
	te.Equal(t, "findings", latest.findings, earlier)
}
