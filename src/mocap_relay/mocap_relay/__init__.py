"""The wire protocol, WebSocket gateway, Python client and web viewer."""
