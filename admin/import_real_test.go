//go:build integration

package admin_test

import (
	"testing"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/admin"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

func TestAFullRedisRefusesImportAndMigrationWithoutLoss(t *testing.T) {
	e := te.New(t)
	addJobs(e, 4102444800, "job")
	te.OK(t, e.Redis.ConfigSet(e.Ctx, "maxmemory", "1").Err())
	te.Fails(t, te.ErrOf(load(e, version1(), admin.ImportOptions{})), rdelay.ErrOutOfMemory)
	te.Fails(t, te.ErrOf(open(e).Migrate(e.Ctx, source, admin.MigrateOptions{})), rdelay.ErrOutOfMemory)
	te.Equal(t, "keys", allKeys(e), []string{source})

	te.OK(t, e.Redis.ConfigSet(e.Ctx, "maxmemory", "0").Err())
	te.Equal(t, "with room", te.Must(load(e, version1(), admin.ImportOptions{})), admin.Imported{Stored: 9})
}
