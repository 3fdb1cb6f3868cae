package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rdelay/rdelay/compat/jar"
)

type genFlags struct {
	classpath, previous, omit []string
	write                     string
	pkg, output               string
	subclasses, nullAsZero    bool
}

func (a *app) genCommand() *cobra.Command {
	var f genFlags
	cmd := &cobra.Command{
		Use:   "gen --classpath JAR --package NAME CLASS...",
		Short: "Write Go structs for a Java program's classes",
		Long: `Write a Go type for each class, and for every class that its fields and superclasses reach.
The types work with every codec, and with encoding/json. It needs neither Java nor Redis.

The classpath lists jars, Spring Boot jars, wars and folders of classes, as Java's does.
Name a nested class like com.shop.Order.Item.`,
		Example: `  rdelay gen --classpath app.jar --package shop com.shop.Order > order.go
  rdelay gen --classpath 'target/classes:lib/*' --package shop --subclasses com.shop.Event
  //go:generate go tool rdelay gen --classpath app.jar --output order.go com.shop.Order`,
		Args:              takes(1, -1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, classes []string) error {
			a.started = true
			return a.gen(f, classes)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.classpath, "classpath", nil, "the `jars` and folders, separated by "+string(filepath.ListSeparator)+" or in several flags")
	flags.StringArrayVar(&f.previous, "previous", nil, "the `jars` of an earlier release, whose objects may still be waiting; repeat it for older ones")
	flags.StringVar(&f.write, "write", "", "with --previous, the `version` that Java's consumers run: current, previous, previous2 and so on")
	flags.StringVar(&f.pkg, "package", os.Getenv("GOPACKAGE"), "the `name` of the Go package; go generate supplies it")
	flags.StringVarP(&f.output, "output", "o", "", "the `file` to write (default standard output)")
	flags.BoolVar(&f.subclasses, "subclasses", false, "add the subclasses of the named classes and of fields' classes")
	flags.BoolVar(&f.nullAsZero, "null-as-zero", false, "write string and []int64, not *string and []*int64, and lose Java's null")
	flags.StringSliceVar(&f.omit, "omit", nil, "leave out a subclass, or a field like com.shop.Order.locale, by its `name`")
	return cmd
}

func (a *app) gen(f genFlags, classes []string) error {
	switch {
	case a.json:
		return badInput("gen has no JSON output")
	case len(f.classpath) == 0:
		return badInput("gen needs --classpath, with a jar or a folder of classes")
	case f.pkg == "":
		return badInput("gen needs --package, with the name of the Go package")
	}
	classpath, err := openClasspath(f.classpath)
	if err != nil {
		return err
	}
	defer classpath.Close()
	options, closePrevious, err := f.versionOptions()
	defer closePrevious()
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
	source, err := classpath.Generate(f.pkg, classes, options...)
	switch {
	case err != nil:
		return badInput("%w", err)
	case f.output != "":
		return os.WriteFile(f.output, source, 0o666)
	}
	_, err = a.stdout.Write(source)
	return err
}

// openClasspath opens the values of --classpath, each of which is a list.
func openClasspath(lists []string) (*jar.Classpath, error) {
	var paths []string
	for _, list := range lists {
		paths = append(paths, filepath.SplitList(list)...)
	}
	classpath, err := jar.Open(paths...)
	if err != nil {
		return nil, badInput("%w", err)
	}
	return classpath, nil
}
