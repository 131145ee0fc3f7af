// Package target is the floor that reaches a host: the pool of connections, the transports, become and the agent.
package target
