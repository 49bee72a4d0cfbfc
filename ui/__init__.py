"""Interfaces: they render events and send commands."""
