"""Figures of hierarchies, from Python or as the command line writes them. They need no PyTorch."""
