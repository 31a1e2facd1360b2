package endpoint

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
)

// tlsFor returns the settings for one node. Its certificate may name the node
// itself, or what the user named: a cluster can have one for each node or one for all.
func (e *Endpoint) tlsFor(addr string) *tls.Config {
	host, _, _ := net.SplitHostPort(addr)
	first, _, _ := net.SplitHostPort(e.Addr)
	// An empty name would turn the check of names off.
	named := cmp.Or(e.TLS.ServerName, first, "localhost")
	host = cmp.Or(host, named)
	config := e.TLS.Clone()
	if config.ServerName == "" && net.ParseIP(host) != nil {
		config.ServerName = named
	}
	config.ServerName = cmp.Or(config.ServerName, host)
	if config.InsecureSkipVerify {
		return config
	}
	// The library's check knows one name and requires it, so ours takes its place.
	config.InsecureSkipVerify, config.VerifyPeerCertificate = true, nil
	config.VerifyConnection = func(state tls.ConnectionState) (err error) {
		if state.VerifiedChains, err = verify(e.TLS, state.PeerCertificates, named, host, addr != e.Addr); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
		}
		return callersChecks(e.TLS, state)
	}
	return config
}

// verify always checks the chain. It checks the name too, unless the certificate
// has none and the user has chosen the authorities.
func verify(config *tls.Config, sent []*x509.Certificate, named, host string, isOtherNode bool) ([][]*x509.Certificate, error) {
	options := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool(), DNSName: named}
	if config.Time != nil {
		options.CurrentTime = config.Time()
	}
	leaf := sent[0]
	for _, intermediate := range sent[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	hasNames := len(leaf.DNSNames)+len(leaf.IPAddresses)+len(leaf.URIs)+len(leaf.EmailAddresses) > 0
	switch {
	case !hasNames && config.RootCAs != nil:
		options.DNSName = ""
	case isOtherNode && leaf.VerifyHostname(named) != nil:
		options.DNSName = host
	}
	return leaf.Verify(options)
}

// callersChecks runs those that a Go program has put in its tls.Config.
func callersChecks(config *tls.Config, state tls.ConnectionState) error {
	if config.VerifyPeerCertificate != nil {
		var raw [][]byte
		for _, certificate := range state.PeerCertificates {
			raw = append(raw, certificate.Raw)
		}
		if err := config.VerifyPeerCertificate(raw, state.VerifiedChains); err != nil {
			return err
		}
	}
	if config.VerifyConnection != nil {
		return config.VerifyConnection(state)
	}
	return nil
}
