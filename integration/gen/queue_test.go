//go:build integration

package gen

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	"github.com/rdelay/rdelay/internal/testbed/redisserver"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

var queues = flag.Int("queues", 16, "how many queues to fill, each with a random class, codec and mapper")

// offered is how many objects Java offers to a queue. As many again are new to the codec.
const offered = 12

// randomSetup returns a codec with its mapper, as Mappers.java takes them, and the zone of its dates.
func randomSetup(r *rand.Rand, release javapeer.Release) (setup, zone string) {
	one := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	codec := one("stock", "stock", "typed", "typed", "typed", "plain", "plain in Kryo", "Kryo5", "references", "MsgPackJackson", "Marshalling", "Serialization")
	if release == javapeer.Redisson4_8 {
		codec = one("stock", "typed", "JsonJackson3", "typed3", "Kryo5", "MsgPackJackson")
	}
	zone = one("Asia/Shanghai", "GMT+8", "UTC", "Asia/Kolkata")
	settings := []string{"codec=" + codec, "zone=" + zone}
	maybe := func(oneIn int, setting string, values ...string) {
		if value := one(values...); r.IntN(oneIn) == 0 {
			settings = append(settings, setting+"="+value)
		}
	}
	maybe(4, "around", "LZ4Codec", "ZStdCodec", "SnappyCodecV2")
	if codec == "typed" {
		maybe(2, "typing", "NON_FINAL PROPERTY", "NON_FINAL WRAPPER_ARRAY", "EVERYTHING PROPERTY", "EVERYTHING WRAPPER_ARRAY")
	}
	if codec == "stock" || codec == "typed" || strings.HasPrefix(codec, "plain") {
		maybe(2, "naming", "SNAKE_CASE", "SNAKE_CASE", "UPPER_SNAKE_CASE", "UPPER_CAMEL_CASE", "LOWER_CASE", "KEBAB_CASE", "LOWER_DOT_CASE")
		maybe(2, "Date", "yyyy-MM-dd HH:mm:ss", "yyyy/MM/dd HH:mm:ss.SSS", "yyyy-MM-dd'T'HH:mm:ssXXX", "yyyyMMddHHmmss", "dd/MM/yyyy HH:mm")
		maybe(2, "LocalDateTime", "yyyy-MM-dd HH:mm:ss", "yyyy-MM-dd HH:mm:ss.SSS", "yyyy-MM-dd'T'HH:mm:ss")
		maybe(3, "LocalDate", "yyyy-MM-dd", "MM/dd/yyyy", "yyyyMMdd")
		maybe(3, "LocalTime", "HH:mm:ss", "HH:mm")
		maybe(3, "strings", "Long", "all longs")
		maybe(4, "enums", "WRITE_ENUMS_USING_INDEX", "WRITE_ENUMS_USING_TO_STRING")
		maybe(3, "times", "text", "millis")
		maybe(3, "nulls", "omitted")
	}
	return strings.Join(settings, ";"), zone
}

// queueRun is one queue that Java has filled.
type queueRun struct {
	name, root, setup string
	java              *javapeer.Process
	hasNotes          bool // gen has listed what the sample does not prove
}

func (q queueRun) askJava(verb string, fields ...string) []string {
	return strings.Split(te.Must(q.java.Ask(strings.Join(append([]string{verb, q.setup, q.root}, fields...), "\t"))), "\t")
}

// askedFor matches the refusals that a flag or an argument cures.
var askedFor = regexp.MustCompile(`--zone|--mapper-zone|--pattern '(\w+)|names no class`)

// knownRefusals are for payloads that Java cannot read back either.
var knownRefusals = regexp.MustCompile(`may hold several classes, and the payload names none`)

// generate gives gen no hint but those that it asks for. It returns the source, or else the refusal.
func (q *queueRun) generate(t *testing.T, command []string, zone string) (source, refusal string) {
	args := slices.Concat(command[1:], []string{"--queue", q.name, "--package", q.name})
	for range 5 {
		var stdout, stderr bytes.Buffer
		cmd := exec.CommandContext(t.Context(), command[0], args...)
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		if cmd.Run() == nil {
			q.hasNotes = stderr.Len() > 0
			return stdout.String(), ""
		}
		switch asked := askedFor.FindStringSubmatch(stderr.String()); {
		case asked == nil:
			return "", stderr.String()
		case asked[0] == "--zone":
			args = append(args, "--zone", zone)
		case asked[0] == "--mapper-zone":
			args = append(args, "--mapper-zone", "UTC")
		case asked[1] != "":
			args = append(args, "--pattern", regexp.MustCompile(`\b`+asked[1]+`=[^;]*`).FindString(q.setup))
		default:
			args = append(args, q.root)
		}
	}
	t.Fatalf("%s: gen keeps asking, after %q", q.name, args)
	return "", ""
}

// pass sends one object from Java to Go and back. Only a new one may be refused, and only if gen has warned.
func (q queueRun) pass(golang func(...string) []string, seed int) (outcome, problem string) {
	written := q.askJava("write", fmt.Sprint(seed))
	if written[0] != "ok" {
		return "beyond Java", ""
	}
	switch echoed := golang("", q.name, written[1]); {
	case echoed[0] != "ok" && seed >= offered && q.hasNotes:
		return "new, and refused", ""
	case echoed[0] != "ok":
		return "failed", echoed[1]
	case echoed[2] != written[2]:
		return "failed", "Go read " + difference(echoed[2], written[2])
	default:
		if read := q.askJava("read", echoed[1]); read[0] != "ok" {
			return "failed", "Java cannot read Go's payload: " + read[1]
		} else if read[1] != written[3] {
			return "failed", "Java read " + difference(read[1], written[3])
		}
	}
	return "passed", ""
}

func TestGenFindsEachQueuesCodec(t *testing.T) {
	dir := workDir(t, "queues")
	sources := filepath.Join(dir, "java")
	te.OK(t, os.CopyFS(sources, os.DirFS("testdata/peer")))
	sourceOf := map[int]string{}
	for n := range *queues {
		for name, source := range randomFamily(*seed+1000, n) {
			writeFile(t, filepath.Join(sources, name), source)
			sourceOf[n] += source
		}
	}
	releases := []javapeer.Release{javapeer.Redisson3_52, javapeer.Redisson3_52, javapeer.Redisson4_8}
	compiled, peers := javapeer.Compile(t, javapeer.Redisson3_52, sources), map[javapeer.Release]*javapeer.Process{}
	peers[javapeer.Redisson3_52] = compiled.Start(t, "peer.Peer")
	peers[javapeer.Redisson4_8] = javapeer.Compile(t, javapeer.Redisson4_8, sources).Start(t, "peer.Peer")
	classes, server := withLibraries(compiled.Classes()), redisserver.Start(t)
	command := []string{filepath.Join(dir, "rdelay"), "gen", "--url", "redis://" + server.Addr(), "--classpath", strings.Join(classes, string(filepath.ListSeparator))}
	run(t, ".", "go", "build", "-o", command[0], module+"/cmd/rdelay")

	count, files := map[string]int{}, map[string]string{}
	var runs []queueRun
	var imports, calls string
	for n := range *queues {
		r := rand.New(rand.NewPCG(*seed, uint64(n)))
		release := releases[r.IntN(len(releases))]
		q := queueRun{name: fmt.Sprint("q", n), root: fmt.Sprintf("f%d.Root%[1]d", n), java: peers[release]}
		var zone string
		q.setup, zone = randomSetup(r, release)
		if strings.Contains(q.setup, "3;") && forJackson2.MatchString(sourceOf[n]) {
			q.setup = strings.NewReplacer("JsonJackson3", "stock", "typed3", "typed").Replace(q.setup)
		}
		if q.askJava("fill", fmt.Sprint(offered), server.Addr(), q.name)[0] != "ok" {
			count["queues beyond Java"]++
			continue
		}
		source, refusal := q.generate(t, command, zone)
		if refusal != "" {
			// A naming strategy brings back what @JsonIgnoreProperties names by its Java name.
			unignored := strings.Contains(q.setup, "naming") && strings.Contains(sourceOf[n], "@JsonIgnoreProperties") && strings.Contains(refusal, "has no field for")
			if !unignored && !knownRefusals.MatchString(refusal) && !knownLimits.MatchString(refusal) {
				t.Errorf("%s, %s: %.600s", q.name, q.setup, refusal)
			}
			count["queues refused"]++
			continue
		}
		runs, files[q.name+"/structs.go"] = append(runs, q), source
		imports += fmt.Sprintf("import %q\n", module+"/integration/gen/testdata/judge/"+q.name)
		calls += fmt.Sprintf("registerCodec(%q, %[1]s.Codec)\n", q.name)
	}
	files["roots.go"] = "package main\n" + imports + "func registerRoots() {\n" + calls + "}\n"
	golang := startJudge(t, compileJudge(t, dir, files), classes)

	for _, q := range runs {
		for seed := range 2 * offered {
			outcome, problem := q.pass(golang, seed)
			if count[outcome]++; problem != "" {
				t.Errorf("%s, %s, object %d: %.500s", q.name, q.setup, seed, problem)
				break
			}
		}
	}
	if t.Log(len(runs), "codecs;", count); len(runs) < *queues/2 {
		t.Errorf("gen wrote a codec for only %d of %d queues", len(runs), *queues)
	}
}
