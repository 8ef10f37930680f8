"""Figures of what `ecphor hierarchy` and `ecphor experiment` write. They need no PyTorch."""
