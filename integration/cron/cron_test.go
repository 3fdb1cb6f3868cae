//go:build integration

package cron

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rdelay/rdelay/internal/schedule"
	"github.com/rdelay/rdelay/internal/testbed/javapeer"
	te "github.com/rdelay/rdelay/internal/testbed/testenv"
)

const occurrences = 14

var start = time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC)

// expressions returns each form of each field by itself, and then seeded mixtures.
func expressions() (all []string) {
	forms := [][]string{
		strings.Fields("0 * 30 */15 5/20 10-50/20 0/60 1,59 50-10 60"),
		strings.Fields("0 * */7 0/30 15,45 20-25 59/5"),
		strings.Fields("9 * */5 8-18/4 0,12 */24 22-2"),
		strings.Fields("* ? 1 31 1-7 */10 2/9 L L-3 LW 1W 15W 27W 30W 31W 1,L 0 25-5"),
		strings.Fields("* 2 FEB jan-mar */3 2/5 JAN/3 FEB-NOV/4 1,DEC NOV-FEB"),
		strings.Fields("* ? MON sun 0 1 7 1-5 0-3 6-7 7-2 MON-FRI SAT-SUN SUN-TUE SUN-SUN FRI-MON SAT,SUN */2 0/2 1/2 MON/2 SUN/2 MON-SAT/2 5L FRIL SUNL 0L 7L MON#1 FRI#5 SUN#2 7#2 L"),
	}
	for field, texts := range forms {
		for _, text := range texts {
			for _, base := range []string{"0 0 9 * * *", "0 0 9 ? * *", "0 0 9 * * ?"} {
				fields := strings.Fields(base)
				fields[field] = text
				all = append(all, strings.Join(fields, " "))
			}
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		fields := strings.Fields("0 0 9 * * *")
		for i, texts := range forms {
			if i > 2 || random.IntN(4) == 0 {
				fields[i] = texts[random.IntN(len(texts))]
			}
		}
		if open := 3 + random.IntN(4); open == 3 || open == 5 {
			fields[open] = "?"
		}
		all = append(all, strings.Join(fields, " "))
	}
	return all
}

func ours(expression string) (times string, err error) {
	s, err := schedule.Parse(schedule.Cron(expression, "UTC"))
	for n, at := 0, start; n < occurrences && err == nil; n++ {
		at, _ = s.Next(at, at)
		times += fmt.Sprint(at.Unix(), " ")
	}
	return times, err
}

func TestSixFieldsMeanWhatTheyDoInSpringAndNothingElseInQuartz(t *testing.T) {
	all, jars := expressions(), te.Must(javapeer.FetchDependencies("testdata/pom.xml"))
	java := exec.CommandContext(t.Context(), "java", "-XX:TieredStopAtLevel=1", "-cp", filepath.Join(jars, "*"), "testdata/Judge.java", fmt.Sprint(start.Unix()), fmt.Sprint(occurrences))
	java.Stdin, java.Stderr = strings.NewReader(strings.Join(all, "\n")), t.Output()
	lines := strings.Split(strings.TrimSuffix(string(te.Must(java.Output())), "\n"), "\n")
	te.Equal(t, "answers", len(lines), len(all))

	accepted := 0
	for i, expression := range all {
		spring, quartz, _ := strings.Cut(lines[i], "\t")
		if strings.Contains(expression, "W") && !strings.HasPrefix(expression, "0 0 9 ") {
			quartz = "" // it picks the same days, but drops some of their times
		}
		// Both give up on matches that lie far apart, where their lists end early.
		switch got, err := ours(expression); {
		case err != nil && spring != "" && !strings.Contains(err.Error(), "Spring and Quartz"):
			t.Errorf("%s: Spring takes it, and we say: %v", expression, err)
		case err != nil:
		case spring == "" || !strings.HasPrefix(got, spring):
			t.Errorf("%s:\n    ours %s\n  Spring %s", expression, got, spring)
		case !strings.HasPrefix(got, quartz):
			t.Errorf("%s:\n    ours %s\n  Quartz %s", expression, got, quartz)
		default:
			accepted++
		}
	}
	if t.Logf("%d of %d expressions were accepted", accepted, len(all)); accepted < len(all)/3 {
		t.Error("that is too few to show anything")
	}
}
