"""Models behind one interface. Only this package knows which provider is in use."""
