# training, the studies and the figures (installs PyTorch in build-python/)
build
python_with pytest mlxtend -r tools/python/requirements.txt
pytest -q
