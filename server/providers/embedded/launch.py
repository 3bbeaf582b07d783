"""Starts the engine, as no client's descendant: an editor may kill all of those."""

import os

if __name__ == "__main__":
    if hasattr(os, "fork") and os.fork():
        os._exit(0)
    from thoughtls.server.providers.embedded.service import main

    main()
