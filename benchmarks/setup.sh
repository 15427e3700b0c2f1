# shellcheck shell=bash
# Set-up steps shared by the benchmarks that need other people's Python packages. Source it.

# shellcheck source=scripts/setup.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../scripts/setup.sh"

readonly venv=$root/.venv-baselines

# python_with CODE REQUIREMENT...: prints a Python in which CODE runs. That is $PYTHON or python3 if
# possible, since GPU machines often have the frameworks but no network.
python_with() {
  local python
  for python in "${PYTHON:-python3}" "$venv/bin/python"; do
    "$python" -c "$1; import sys; print(sys.executable)" 2>/dev/null && return 0
  done
  echo "Installing ${*:2} into $venv, which can grow to 6 GB" >&2
  # Cancels --quiet: a download this long should show its progress.
  pip_install "$venv" --verbose "${@:2}" >&2 && echo "$venv/bin/python"
}

# python_with_jax [CODE REQUIREMENT]: the same with JAX as well, which must see the GPU if there is one.
python_with_jax() {
  if nvidia-smi -L &>/dev/null; then
    python_with "import jax; jax.devices('cuda'); ${1:-pass}" 'jax[cuda13]' "${@:2}"
  else
    python_with "import jax; ${1:-pass}" jax "${@:2}"
  fi
}
