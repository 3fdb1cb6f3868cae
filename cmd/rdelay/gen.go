package main

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay"
	"github.com/rdelay/rdelay/compat/jar"
)

type genFlags struct {
	classpath              classpathFlag
	previous, omit         []string
	write                  string
	pkg, output            string
	subclasses, nullAsZero bool
	sample                 sampleFlags
}

func (a *app) genCommand() *cobra.Command {
	var f genFlags
	cmd := &cobra.Command{
		Use:   "gen [--queue QUEUE] --classpath JAR --package NAME [CLASS...]",
		Short: "Write Go structs for a Java program's classes, and the codec of its queue",
		Long: `Write a Go type for each class, and for every class that its fields and superclasses reach.
The types work with every codec. It needs no Java.

With --queue, also write the variable Codec. Its class and settings come from a sample of the
queue's items, which stay where they are. It is written only if it reads each of them, and writes
it back the same. Name a class if the items do not. Strings and numbers need no classpath.

The sample has up to 1,000 different items and about 2 MiB, from all over the queue, and no item
over 16 MiB. A few items of another codec are left out, with a warning. Fields that were null in
every item are listed, since their form is not proven.

The classpath lists jars, Spring Boot jars, wars and folders of classes, as Java's does.
Name a nested class like com.shop.Order.Item.`,
		Example: `  rdelay gen --queue orders --classpath app.jar --package shop > order.go
  rdelay gen --classpath 'target/classes:lib/*' --package shop --subclasses com.shop.Event
  //go:generate go tool rdelay gen --classpath app.jar --output order.go com.shop.Order`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, classes []string) error {
			a.started = true
			if err := a.checkGen(cmd, f, classes); err != nil {
				return err
			}
			if f.sample.queue == "" {
				return a.gen(f, classes)
			}
			return a.connected(func(ctx context.Context, client *rdelay.Client, _ []string) error {
				if err := f.sample.read(ctx, client); err != nil {
					return err
				}
				return a.gen(f, classes)
			})(cmd, classes)
		},
	}
	f.sample.addTo(cmd.Flags())
	f.classpath.addTo(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&f.previous, "previous", nil, "the `jars` of an earlier release, whose objects may still be waiting; repeat it for older ones")
	flags.StringVar(&f.write, "write", "", "with --previous, the `version` that Java's consumers run: current, previous, previous2 and so on")
	flags.StringVar(&f.pkg, "package", os.Getenv("GOPACKAGE"), "the `name` of the Go package; go generate supplies it")
	flags.StringVarP(&f.output, "output", "o", "", "the `file` to write (default standard output)")
	flags.BoolVar(&f.subclasses, "subclasses", false, "add the subclasses of the named classes and of fields' classes")
	flags.BoolVar(&f.nullAsZero, "null-as-zero", false, "write string and []int64, not *string and []*int64, and lose Java's null")
	flags.StringSliceVar(&f.omit, "omit", nil, "leave out a subclass, or a field like com.shop.Order.locale, by its `name`")
	return cmd
}

func (a *app) checkGen(cmd *cobra.Command, f genFlags, classes []string) error {
	switch stray := slices.IndexFunc(sampleFlagNames, cmd.Flags().Changed); {
	case a.json:
		return badInput("gen has no JSON output")
	case f.sample.queue == "" && stray >= 0:
		return badInput("--%s needs --queue", sampleFlagNames[stray])
	case f.sample.queue == "" && len(classes) == 0:
		return badInput("gen needs --queue, or the name of a class; usage: %s", cmd.UseLine())
	case f.sample.queue == "" && len(f.classpath) == 0:
		return badInput("gen needs --classpath, with a jar or a folder of classes")
	case f.pkg == "":
		return badInput("gen needs --package, with the name of the Go package")
	}
	return nil
}

func (a *app) gen(f genFlags, classes []string) error {
	classpath, err := f.classpath.open()
	if err != nil {
		return err
	}
	options, err := f.versionOptions()
	if err != nil {
		return err
	}
	options = append(options, jar.Without(f.omit...))
	if f.subclasses {
		options = append(options, jar.WithSubclasses())
	}
	if f.nullAsZero {
		options = append(options, jar.WithNullAsZero())
	}
	var source []byte
	var notes []string
	if f.sample.queue == "" {
		source, err = classpath.Generate(f.pkg, classes, options...)
	} else {
		source, notes, err = jar.GenerateCodec(classpath, f.pkg, classes, f.sample.Sample, options...)
	}
	for _, note := range notes {
		a.warning(note)
	}
	switch {
	case err != nil:
		return badInput("%w", err)
	case f.output != "":
		return os.WriteFile(f.output, source, 0o666)
	}
	_, err = a.stdout.Write(source)
	return err
}

// versionOptions reads --previous and --write.
func (f genFlags) versionOptions() ([]jar.Option, error) {
	var releases []*jar.Classpath
	versions := []string{"current"}
	for i, list := range f.previous {
		release, err := classpathFlag{list}.open()
		if err != nil {
			return nil, err
		}
		if releases, versions = append(releases, release), append(versions, "previous"); i > 0 {
			versions[i+1] += strconv.Itoa(i + 1)
		}
	}
	options := []jar.Option{jar.WithPrevious(releases...)}
	switch version := slices.Index(versions, f.write); {
	case version >= 0:
		options = append(options, jar.WithWriteVersion(version))
	case f.write != "":
		return nil, badInput("--write %.40q is not among the versions that the flags give: %s", f.write, strings.Join(versions, ", "))
	}
	return options, nil
}
