"""Scale-out: the relay feeds edge gateways through NATS."""
