//go:build integration

package gen

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rdelay/rdelay/compat"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	"github.com/rdelay/rdelay/internal/testbed/shop"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

// BenchmarkGen runs the command on a Spring Boot jar of at least 60 MB.
func BenchmarkGen(b *testing.B) {
	binary := filepath.Join(b.TempDir(), "rdelay")
	run(b, ".", "go", "build", "-o", binary, module+"/cmd/rdelay")
	data, classes := springBootJar(60e6)
	path := shop.Save(b, data)
	for _, flag := range []string{"--subclasses=false", "--subclasses"} {
		b.Run(flag, func(b *testing.B) {
			peak := 0.0
			for b.Loop() {
				peak = max(peak, peakMemory(b, binary, "gen", "--classpath", path, "--package", "shop", flag, "com.shop.Order", "com.shop.Catalog"))
			}
			b.ReportMetric(peak, "peak-MB")
			b.ReportMetric(float64(len(data))/1e6, "jar-MB")
			b.ReportMetric(float64(classes), "classes")
		})
	}
}

// BenchmarkGenQueue runs the command on a million items, half pending and half ready,
// of a mapper that has most of the settings that gen searches for.
func BenchmarkGenQueue(b *testing.B) {
	binary, server, keys := filepath.Join(b.TempDir(), "rdelay"), redisserver.Start(b), compat.KeysOf("orders")
	run(b, ".", "go", "build", "-o", binary, module+"/cmd/rdelay")
	rdb := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer rdb.Close()
	const items, batch = 1_000_000, 1000
	for first := 0; first < items; first += 2 * batch {
		var pending []redis.Z
		var ready []any
		for n := first; n < first+batch; n++ {
			payload := fmt.Appendf(nil, `["com.shop.Order",{"created_at":["java.util.Date","2027-01-05 09:00:00"],"customer_name":"c%d","id":"%[1]d",`+
				`"items":["java.util.ArrayList",[{"count":2,"sku":"book"}]],"status":"NEW","total":["java.math.BigDecimal",19.90]}]`, n)
			pending = append(pending, redis.Z{Score: float64(4e12 + n), Member: compat.Entry{Tag: compat.NewTag(uint64(n)), Payload: payload}.Bytes()})
			ready = append(ready, payload)
		}
		te.Must(rdb.ZAdd(b.Context(), keys.Timeout, pending...).Result())
		te.Must(rdb.RPush(b.Context(), keys.Ready, ready...).Result())
	}
	classpath := shop.Classes().Jar(b)
	for b.Loop() {
		run(b, ".", binary, "gen", "--url", "redis://"+server.Addr(), "--queue", "orders", "--classpath", classpath, "--package", "shop")
	}
}

// peakMemory asks GNU time. What Linux tells a parent itself includes the parent's own peak.
func peakMemory(b *testing.B, command ...string) (megabytes float64) {
	cmd := exec.Command("time", append([]string{"--format", "%M"}, command...)...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		b.Fatalf("%v; GNU time is in the package \"time\"\n%s", err, &stderr)
	}
	return te.Must(strconv.ParseFloat(strings.TrimSpace(stderr.String()), 64)) * 1024 / 1e6
}

// springBootJar fills the jar with Redisson's libraries. It keeps only their
// classes, and repeats them under other folders, so that none hides another
// and a search for subclasses has to read every byte.
func springBootJar(size int) (data []byte, classes int) {
	libraries := te.Must(filepath.Glob(filepath.Join(te.Must(javapeer.FetchJars(javapeer.Redisson3_52)), "*.jar")))
	files := make(shop.Files)
	for name, class := range shop.Classes() {
		files["BOOT-INF/classes/"+name] = class
	}
	for n, total := 0, 0; total < size; n++ {
		library := te.Must(os.ReadFile(libraries[n%len(libraries)]))
		source := te.Must(zip.NewReader(bytes.NewReader(library), int64(len(library))))
		var copied bytes.Buffer
		archive := zip.NewWriter(&copied)
		for _, f := range source.File {
			if header := f.FileHeader; strings.HasSuffix(f.Name, ".class") {
				if round := n / len(libraries); round > 0 {
					header.Name = "copy" + strconv.Itoa(round) + "/" + f.Name
				}
				te.Must(io.Copy(te.Must(archive.CreateRaw(&header)), te.Must(f.OpenRaw())))
				classes++
			}
		}
		te.Must(0, archive.Close())
		files["BOOT-INF/lib/"+strconv.Itoa(n)+".jar"], total = copied.Bytes(), total+copied.Len()
	}
	return files.Zip(zip.Store), classes
}
