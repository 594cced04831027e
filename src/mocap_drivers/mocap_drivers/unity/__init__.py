"""Avatars of a Unity stage, as JSON datagrams."""
