"""Training of episodic models in PyTorch. Run `python -m ecphor.train --help`."""
