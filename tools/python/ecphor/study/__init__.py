"""The study of Fayyaz, Cheng & Wiskott. Run `python -m ecphor.study --help`."""
