"""The other runtimes: how a checkpoint is converted for each, and how each is run."""
