"""Clients of a running daemon: `blocking.Client`, `aio.AsyncClient`, and ready-made oracles."""
