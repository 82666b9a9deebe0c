// Package provider is the parent of the adapters that implement
// model.Provider, one for each protocol. Its tests run them against real servers.
package provider
