package main

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxSecret is the longest password that Redis reads before a login.
const maxSecret = 16 << 10

// secretFlags is --NAME-env or --NAME-file. Errors never quote their values, in case
// someone gave the password itself.
type secretFlags struct {
	name           string
	variable, file *string
	value          string // kept, since a pipe can be read only once
}

func (f *secretFlags) addTo(flags *pflag.FlagSet, name, what string) {
	f.name = name
	flags.Func(name+"-env", "the environment `variable` that holds "+what, func(variable string) error {
		f.variable = &variable
		return nil
	})
	flags.Func(name+"-file", "a `file` that holds "+what, func(file string) error {
		f.file = &file
		return nil
	})
}

func (f *secretFlags) given() bool { return f.variable != nil || f.file != nil }

// apply sets a password that the URL has left empty.
func (f *secretFlags) apply(password *string) (err error) {
	switch {
	case !f.given():
		return nil
	case f.variable != nil && f.file != nil:
		return fmt.Errorf("give either --%s-env or --%[1]s-file", f.name)
	case *password != "":
		return fmt.Errorf("the URL has a password, and --%s-env or --%[1]s-file gives another; keep one", f.name)
	case f.variable != nil:
		if f.value = os.Getenv(*f.variable); f.value == "" {
			return fmt.Errorf("--%s-env takes the name of a variable, and that one is empty or not set", f.name)
		}
	case f.value == "":
		if f.value, err = readSecret(*f.file); err != nil {
			if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
				err = pathErr.Err
			}
			return fmt.Errorf("--%s-file: %w", f.name, err)
		}
	}
	*password = f.value
	return nil
}

func readSecret(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSecret+1))
	if err != nil {
		return "", err
	}
	secret := strings.TrimRight(string(text), "\r\n")
	if secret == "" || len(text) > maxSecret || strings.ContainsAny(secret, "\r\n") {
		return "", fmt.Errorf("the file must have one line, of 1 to %d bytes", maxSecret)
	}
	return secret, nil
}

// tlsFlags is the flags that start with --tls.
type tlsFlags struct {
	prefix                                string
	caFile, certFile, keyFile, serverName string
}

func (f *tlsFlags) addTo(flags *pflag.FlagSet, prefix string) {
	f.prefix = prefix
	flags.StringVar(&f.caFile, prefix+"tls-ca", "", "a PEM `file` of the authorities to trust, in place of the system's")
	flags.StringVar(&f.certFile, prefix+"tls-cert", "", "a PEM `file` with the client's certificate")
	flags.StringVar(&f.keyFile, prefix+"tls-key", "", "a PEM `file` with that certificate's key")
	flags.StringVar(&f.serverName, prefix+"tls-server-name", "", "the `name` in the server's certificate, if it is not the URL's host")
}

// apply adds the flags to config, which is nil without TLS.
func (f *tlsFlags) apply(config *tls.Config) error {
	switch {
	case f.caFile+f.certFile+f.keyFile+f.serverName == "":
		return nil
	case config == nil:
		return errors.New("the TLS flags need a URL with the scheme rediss")
	case f.certFile != "" && f.keyFile == "":
		return fmt.Errorf("--%stls-cert needs --%[1]stls-key, the file with its private key; if one file has both, give it twice", f.prefix)
	case f.certFile == "" && f.keyFile != "":
		return fmt.Errorf("--%stls-key needs --%[1]stls-cert, the file with its certificate", f.prefix)
	}
	config.ServerName = cmp.Or(f.serverName, config.ServerName)
	if f.caFile != "" {
		pem, err := os.ReadFile(f.caFile)
		if err != nil {
			return fmt.Errorf("--%stls-ca: %w", f.prefix, err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return fmt.Errorf("--%stls-ca: %s holds no PEM certificate", f.prefix, f.caFile)
		}
	}
	if f.certFile != "" {
		pair, err := tls.LoadX509KeyPair(f.certFile, f.keyFile)
		if err != nil {
			return fmt.Errorf("--%stls-cert and --%[1]stls-key: %w", f.prefix, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return nil
}
