//go:build unix

package redisserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"
)

type certificate struct{ certPEM, keyPEM []byte }

// sharedCertificate serves all of a process's servers, so they trust each other.
var sharedCertificate = sync.OnceValues(func() (certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return certificate{}, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "rdelay tests"},
		IPAddresses: []net.IP{net.ParseIP(host)},
		NotBefore:   time.Now().Add(-time.Hour),
		NotAfter:    time.Now().Add(24 * time.Hour),
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return certificate{}, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return certificate{}, err
	}
	return certificate{
		certPEM: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}),
		keyPEM:  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}),
	}, nil
})

// CertFile returns the PEM file that a client must trust to reach a server
// started [WithTLS].
func (s *Server) CertFile() string { return filepath.Join(s.dir, "cert.pem") }

// setUpTLS writes the certificate and returns the configuration that uses it.
func (s *Server) setUpTLS() ([]string, error) {
	cert, err := sharedCertificate()
	if err != nil {
		return nil, err
	}
	return []string{
			"port 0",
			fmt.Sprint("tls-port ", s.port),
			"tls-cert-file cert.pem",
			"tls-ca-cert-file cert.pem",
			"tls-key-file key.pem",
			"tls-auth-clients no",
			"tls-replication yes",
			"tls-cluster yes",
		}, errors.Join(
			os.WriteFile(s.CertFile(), cert.certPEM, 0o600),
			os.WriteFile(filepath.Join(s.dir, "key.pem"), cert.keyPEM, 0o600),
		)
}

func (s *Server) tlsConfig() *tls.Config {
	if !s.settings.tls {
		return nil
	}
	cert, _ := sharedCertificate() // The server started, so there was no error.
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(cert.certPEM)
	return &tls.Config{RootCAs: roots, ServerName: host}
}
