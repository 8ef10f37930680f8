# the Python package, its ways to install, and training (installs PyTorch in build-python/)
python_with pytest mlxtend pandas

# Installs the package in a new virtual environment, and runs the main job there.
run_installed() (
  checkout=$PWD
  elsewhere=$(mktemp -d)
  trap 'rm -rf "$elsewhere"' EXIT
  cd "$elsewhere"
  unset ECPHOR PYTHONPATH
  python -m venv --without-pip venv
  pip --python venv/bin/python install --quiet --no-compile "$@"
  cp "$checkout/tests/python/main_job.py" .
  PATH=$elsewhere/venv/bin:$PATH python main_job.py
)

run_installed "$wheel"
run_installed "${like_build[@]}" "git+file://$PWD"
python -m pytest -q
