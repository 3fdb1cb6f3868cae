//go:build integration

package outbox

import (
	"cmp"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"

	"github.com/rdelay/rdelay/delayed/outbox"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// The tests share one server of each kind, which starts when the first needs it.
var (
	postgres, mariaDB, mySQL = sync.OnceValue(startPostgres), sync.OnceValue(startMariaDB), sync.OnceValue(startMySQL)

	servers sync.Map // the set of those that run
	ports   sync.Map // the set of those given out
	serial  atomic.Int64
)

func TestMain(m *testing.M) {
	if config := os.Getenv(relayVariable); config != "" {
		relayProcess(config)
	}
	databases["PostgreSQL"], databases["MariaDB"] = newPostgres, newMariaDB
	if !strings.Contains(os.Getenv("RDELAY_SERVERS_LEFT_OUT"), mySQLPackage) {
		databases["MySQL"] = newMySQL
	}
	m.Run()
	for s := range servers.Range {
		s.(*server).stop()
	}
}

func newPostgres(tb testing.TB) database {
	name := postgres().create(tb, "SCHEMA")
	return connect(tb, outbox.Postgres, "pgx", postgres().dsn+"&search_path="+name)
}

func newMariaDB(tb testing.TB) database {
	return connect(tb, outbox.MySQL, "mysql", mariaDB().dsn+mariaDB().create(tb, "DATABASE"))
}

func newMySQL(tb testing.TB) database {
	return connect(tb, outbox.MySQL, "mysql", mySQL().dsn+mySQL().create(tb, "DATABASE"))
}

type server struct {
	dir, port, dsn string
	owner          *syscall.Credential
	process        *exec.Cmd
	db             *sql.DB
}

// freePort stays below the ports of the tests' Redis servers and those that the system hands
// out, since a database listens only after seconds, and any connection could take one of those.
func freePort() string {
	for range 100 {
		port := strconv.Itoa(10000 + rand.IntN(2000))
		if _, taken := ports.LoadOrStore(port, nil); taken {
			continue
		}
		if listener, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			te.Must(0, listener.Close())
			return port
		}
	}
	panic("cannot listen on a port from 10000 to 11999")
}

func newServer() *server {
	s := &server{dir: te.Must(os.MkdirTemp("", "rdelay-database")), port: freePort()}
	if os.Geteuid() == 0 { // neither database runs as root
		nobody := te.Must(user.Lookup("nobody"))
		uid, gid := te.Must(strconv.Atoi(nobody.Uid)), te.Must(strconv.Atoi(nobody.Gid))
		s.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		te.Must(0, os.Chown(s.dir, uid, gid))
	}
	return s
}

func startPostgres() *server {
	s, initdb := newServer(), program("initdb", "/usr/lib/postgresql/*/bin")
	if output, err := s.command(initdb, "-D", s.dir, "-U", "postgres", "-A", "trust", "--no-sync", "--no-locale", "-E", "UTF8").CombinedOutput(); err != nil {
		panic(fmt.Sprintf("initdb: %v\n%s", err, output))
	}
	s.dsn = "postgres://postgres@127.0.0.1:" + s.port + "/postgres?sslmode=disable"
	return s.start("pgx", filepath.Join(filepath.Dir(initdb), "postgres"), "-D", s.dir, "-h", "127.0.0.1", "-p", s.port, "-k", "", "-N", "300")
}

// startMariaDB needs no system tables, since it checks no passwords. The collation is a usual
// default, which ignores case and trailing spaces.
func startMariaDB() *server {
	s := newServer()
	s.dsn = "root@tcp(127.0.0.1:" + s.port + ")/"
	return s.start("mysql", program("mariadbd", "/usr/sbin"), "--no-defaults", "--datadir="+s.dir, "--socket="+filepath.Join(s.dir, "socket"),
		"--bind-address=127.0.0.1", "--port="+s.port, "--skip-grant-tables", "--innodb-flush-log-at-trx-commit=0", "--max-connections=300",
		"--character-set-server=utf8mb4", "--collation-server=utf8mb4_general_ci")
}

const mySQLPackage = "mysql-server-8.4.2"

// startMySQL runs it as the tests' own user, since no other may read the directory that it is installed in.
func startMySQL() *server {
	s := newServer()
	s.owner, s.dsn = nil, "root@tcp(127.0.0.1:"+s.port+")/"
	mysqld := filepath.Join(te.Must(os.UserCacheDir()), "rdelay", "servers", mySQLPackage, "bin", "mysqld")
	options := []string{"--no-defaults", "--user=" + te.Must(user.Current()).Username, "--datadir=" + filepath.Join(s.dir, "data"), "--innodb-flush-log-at-trx-commit=0"}
	if output, err := s.command(mysqld, append(options, "--initialize-insecure")...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("mysqld: %v; has ./test.sh --install run?\n%s", err, output))
	}
	return s.start("mysql", mysqld, append(options, "--socket="+filepath.Join(s.dir, "socket"), "--mysqlx=off",
		"--bind-address=127.0.0.1", "--port="+s.port, "--sync-binlog=0", "--max-connections=300")...)
}

// program looks on PATH, and then where Debian puts it.
func program(name, debianDir string) string {
	path, _ := exec.LookPath(name)
	if path = cmp.Or(append([]string{path}, te.Must(filepath.Glob(filepath.Join(debianDir, name)))...)...); path == "" {
		panic(name + " is not installed; run ./test.sh --install")
	}
	return te.Must(filepath.EvalSymlinks(path))
}

func (s *server) command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir, cmd.SysProcAttr = s.dir, dieWithParent()
	cmd.SysProcAttr.Credential = s.owner
	// As it starts, MySQL or MariaDB deletes all temporary tables there, another server's too.
	cmd.Env = append(os.Environ(), "TMPDIR="+s.dir)
	return cmd
}

func (s *server) start(driver, path string, args ...string) *server {
	log := te.Must(os.Create(filepath.Join(s.dir, "server.log")))
	defer log.Close()
	s.process, s.db = s.command(path, args...), te.Must(sql.Open(driver, s.dsn))
	s.process.Stderr = log
	te.Must(0, s.process.Start())
	servers.Store(s, nil)
	for deadline := time.Now().Add(2 * time.Minute); s.db.Ping() != nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic(fmt.Sprintf("%s did not start:\n%s", path, te.Must(os.ReadFile(log.Name()))))
		}
	}
	return s
}

func (s *server) create(tb testing.TB, kind string) string {
	name := fmt.Sprint("test", serial.Add(1))
	te.OK(tb, te.ErrOf(s.db.Exec("CREATE "+kind+" "+name)))
	return name
}

func (s *server) stop() {
	s.db.Close()
	_ = s.process.Process.Signal(syscall.SIGQUIT)
	_ = s.process.Wait()
	_ = os.RemoveAll(s.dir)
}
