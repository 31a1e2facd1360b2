package transport

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/netip"
)

// Dial connects to another server's host and port. It needs no lock.
type Dial func(ctx context.Context, address string) (net.Conn, error)

// Dialer returns how the directives now say to reach another node.
func (n *Network) Dialer(secure bool) (Dial, error) {
	plain := &net.Dialer{Control: spareFiles}
	if source := n.config.BindSourceAddr; source != "" {
		ip, err := netip.ParseAddr(source)
		if err != nil {
			return nil, fmt.Errorf("bind-source-addr: %w", err)
		}
		plain.LocalAddr = net.TCPAddrFromAddrPort(netip.AddrPortFrom(ip, 0))
	}
	dial := plain.DialContext
	if secure {
		config, err := n.clientTLS()
		if err != nil {
			return nil, err
		}
		dial = (&tls.Dialer{NetDialer: plain, Config: config}).DialContext
	}
	return func(ctx context.Context, address string) (net.Conn, error) { return dial(ctx, "tcp", address) }, nil
}

// LoginCommands returns what to send to log in to another server: nothing without a password.
func LoginCommands(user, password string) [][]string {
	switch {
	case password == "":
		return nil
	case user == "":
		return [][]string{{"AUTH", password}}
	}
	return [][]string{{"AUTH", user, password}}
}

// OwnPort returns the port on which other nodes reach this one, if it announces no other.
func (n *Network) OwnPort() int64 {
	if n.config.TLSReplication && n.config.TLSPort != 0 {
		return n.config.TLSPort
	}
	return n.config.Port
}

// clientTLS trusts any node that the configured authority has signed for, as
// Redis does: nodes learn each other's addresses, which certificates do not name.
func (n *Network) clientTLS() (*tls.Config, error) {
	authorities, err := n.loadAuthorities()
	if err != nil {
		return nil, err
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: true} //nolint:gosec // The chain is verified below.
	config.VerifyPeerCertificate = func(chain [][]byte, _ [][]*x509.Certificate) error {
		return verifyChain(chain, authorities)
	}
	prefix, certFile, keyFile := "tls-client-", n.config.TLSClientCertFile, n.config.TLSClientKeyFile
	if certFile == "" {
		prefix, certFile, keyFile = "tls-", n.config.TLSCertFile, n.config.TLSKeyFile
	}
	if certFile != "" {
		certificate, err := tls.LoadX509KeyPair(n.config.Path(certFile), n.config.Path(keyFile))
		if err != nil {
			return nil, fmt.Errorf("%scert-file and %[1]skey-file: %w", prefix, err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, limitVersions(config, n.config.TLSProtocols)
}

// verifyChain is given at least one certificate, or the handshake has failed already.
func verifyChain(chain [][]byte, authorities *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: authorities, Intermediates: x509.NewCertPool()}
	var leaf *x509.Certificate
	for _, raw := range chain {
		certificate, err := x509.ParseCertificate(raw)
		if err != nil {
			return err
		}
		if leaf == nil {
			leaf = certificate
		} else {
			options.Intermediates.AddCert(certificate)
		}
	}
	_, err := leaf.Verify(options)
	return err
}
