"""The models that run on this machine, with no server to set up."""
