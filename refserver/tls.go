package refserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"slices"
	"sync"

	"github.com/respgauge/respgauge/refserver/internal/config"
)

// identityFile, in the server's directory, holds the certificate and its key.
const identityFile = "refserver-tls.pem"

// identity is a self-signed certificate and its key, in PEM. All of a process's
// servers share it, so that one can be the replica of another.
var identity = sync.OnceValues(func() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "refserver"},
		NotBefore:             earliest,
		NotAfter:              latest,
		DNSNames:              []string{"localhost"},
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		ExtKeyUsage:           []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
		BasicConstraintsValid: true,
	}
	certificate, signErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	secret, keyErr := x509.MarshalPKCS8PrivateKey(key)
	return slices.Concat(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}),
	), errors.Join(signErr, keyErr)
})

// configureTLS comes before the arguments, which can so overrule any of it.
func configureTLS(cfg *config.Config) error {
	both, err := identity()
	if err != nil {
		return err
	}
	path := cfg.Path(identityFile)
	return errors.Join(
		os.WriteFile(path, both, 0o600),
		cfg.Set("tls-cert-file", path), cfg.Set("tls-key-file", path), cfg.Set("tls-ca-cert-file", path),
		cfg.Set("tls-auth-clients", "no"), cfg.Set("tls-replication", "yes"),
	)
}

// TLSConfig returns what a client needs to connect under [Options.TLS], and otherwise nil.
// It has a client certificate too, for "--tls-auth-clients", "yes".
func (s *Server) TLSConfig() *tls.Config {
	if !s.options.TLS {
		return nil
	}
	// The start has made and parsed the same bytes.
	both, _ := identity()
	certificate, _ := tls.X509KeyPair(both, both)
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(both)
	return &tls.Config{RootCAs: trusted, ServerName: "localhost", Certificates: []tls.Certificate{certificate}}
}
