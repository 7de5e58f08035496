"""The HTTP server and its page."""

from otherwords.errors import needs_extra

with needs_extra("serve"):
    from otherwords.server.app import create_app
    from otherwords.server.listener import serve

__all__ = ["create_app", "serve"]
