package transport

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// tlsDirectives are those that TLS honours. Go reads no encrypted key and no
// OpenSSL cipher list, so the directives for those are refused.
var tlsDirectives = []string{
	"tls-port", "tls-cert-file", "tls-key-file", "tls-ca-cert-file", "tls-ca-cert-dir",
	"tls-auth-clients", "tls-protocols", "tls-session-caching",
}

var clientAuth = map[string]tls.ClientAuthType{
	"no":       tls.NoClientCert,
	"optional": tls.VerifyClientCertIfGiven,
	"yes":      tls.RequireAndVerifyClientCert,
}

var tlsVersions = map[string]uint16{
	"tlsv1": tls.VersionTLS10, "tlsv1.1": tls.VersionTLS11, "tlsv1.2": tls.VersionTLS12, "tlsv1.3": tls.VersionTLS13,
}

// loadTLS reads the certificates that new connections will use.
func (n *Network) loadTLS() error {
	cfg := n.config
	if cfg.TLSPort == 0 && !n.FreeTLSPort {
		return nil
	}
	if cfg.TLSCertFile == "" || cfg.TLSKeyFile == "" {
		return errors.New("tls-port needs tls-cert-file and tls-key-file")
	}
	certificate, err := tls.LoadX509KeyPair(n.config.Path(cfg.TLSCertFile), n.config.Path(cfg.TLSKeyFile))
	if err != nil {
		return fmt.Errorf("tls-cert-file and tls-key-file: %w", err)
	}
	config := &tls.Config{
		Certificates:           []tls.Certificate{certificate},
		ClientAuth:             clientAuth[cfg.TLSAuthClients],
		SessionTicketsDisabled: !cfg.TLSSessionCaching,
		MinVersion:             tls.VersionTLS12,
	}
	if config.ClientAuth != tls.NoClientCert {
		if config.ClientCAs, err = n.loadAuthorities(); err != nil {
			return err
		}
	}
	if err := limitVersions(config, cfg.TLSProtocols); err != nil {
		return err
	}
	n.tlsConfig.Store(config)
	return nil
}

// TLSForNodes returns how to accept another node, which must show a certificate
// whatever tls-auth-clients says. It needs tls-port.
func (n *Network) TLSForNodes() (config *tls.Config, err error) {
	config = n.tlsConfig.Load().Clone()
	config.ClientAuth = tls.RequireAndVerifyClientCert
	config.ClientCAs, err = n.loadAuthorities()
	return config, err
}

func (n *Network) loadAuthorities() (*x509.CertPool, error) {
	var paths []string
	if name := n.config.TLSCACertFile; name != "" {
		paths = append(paths, n.config.Path(name))
	}
	if name := n.config.TLSCACertDir; name != "" {
		entries, err := os.ReadDir(n.config.Path(name))
		if err != nil {
			return nil, fmt.Errorf("tls-ca-cert-dir: %w", err)
		}
		for _, entry := range slices.DeleteFunc(entries, os.DirEntry.IsDir) {
			paths = append(paths, filepath.Join(n.config.Path(name), entry.Name()))
		}
	}
	pool, found := x509.NewCertPool(), false
	for _, path := range paths {
		pem, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("reading a CA certificate: %w", err)
		}
		found = pool.AppendCertsFromPEM(pem) || found
	}
	if !found {
		return nil, errors.New("to verify a peer, TLS needs a certificate in tls-ca-cert-file or tls-ca-cert-dir")
	}
	return pool, nil
}

func limitVersions(config *tls.Config, names []string) error {
	var allowed []uint16
	for _, name := range names {
		version, known := tlsVersions[strings.ToLower(name)]
		if !known {
			return fmt.Errorf("tls-protocols: %q is not TLSv1, TLSv1.1, TLSv1.2 or TLSv1.3", name)
		}
		allowed = append(allowed, version)
	}
	if len(allowed) == 0 {
		return nil
	}
	config.MinVersion, config.MaxVersion = slices.Min(allowed), slices.Max(allowed)
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if !slices.Contains(allowed, state.Version) {
			return fmt.Errorf("tls-protocols leaves out %s", tls.VersionName(state.Version))
		}
		return nil
	}
	return nil
}
