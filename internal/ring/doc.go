// Package ring makes many sends or receives on sockets in one system call, on Linux.
package ring
