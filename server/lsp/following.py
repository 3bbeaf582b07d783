from thoughtls.server.following import follow

__all__ = ["follow"]
