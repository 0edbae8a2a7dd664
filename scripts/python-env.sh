#!/bin/sh
# Makes the environment .tools/NAME with the first installer that is present and works.
set -eu
cd "$(dirname "$0")/.."

# Packages are named as on both conda-forge and PyPI, unless in conda= or pip=.
pip=''
tools='micromamba mamba conda uv python3'
case ${1:-} in
test)
	packages='pytest psutil pexpect jupyter_client jupyter_kernel_test jupyter_console nbclient papermill ipywidgets'
	conda='python=3.12'
	;;
browser) # it drives the chromium and chromedriver that are on the PATH
	packages='pytest psutil selenium jupyterlab jupyterlab_widgets'
	conda='python=3.12'
	;;
lint) # pinned, since a new release brings new findings
	packages='ruff==0.16.9 mypy==2.3.0 numpy'
	conda='golangci-lint==2.12.2'
	;;
peers)
	packages='scikit-learn gpytorch celerite2 pandas ipykernel psutil threadpoolctl'
	conda='python=3.12 matplotlib-base pytorch-cpu libblas=*=*openblas'
	pip='matplotlib torch'
	;;
optimisers)
	packages='botorch optuna'
	conda='python=3.12 pytorch-cpu libblas=*=*openblas'
	;;
r)
	packages=''
	conda='r-base r-lme4 r-glmmtmb r-mass r-nlme r-gstat r-jsonlite'
	tools='micromamba mamba conda'
	;;
forecasters)
	packages='statsforecast pandas'
	conda='python=3.12'
	;;
*)
	echo "usage: $0 test|browser|lint|peers|r|forecasters|optimisers" >&2
	exit 2
	;;
esac
env=$PWD/.tools/$1

set -f # the package lists are split into words, but are not globs
# shellcheck disable=SC2086
create() {
	case $1 in
	uv) uv venv --quiet --no-project "$env" && uv pip install --quiet --python "$env/bin/python" $packages $pip ;;
	python3) python3 -m venv "$env" && "$env/bin/python" -m pip install --quiet $packages $pip ;;
	*) "$1" create --yes --quiet --prefix "$env" --override-channels --channel conda-forge $packages $conda ;;
	esac
}

for tool in $tools; do
	command -v $tool >/dev/null || continue
	echo "Setting up .tools/$1 with $tool" >&2
	rm -rf "$env"
	if create $tool; then
		touch "$env/ready"
		exit 0
	fi
done
rm -rf "$env"
echo "Could not set up .tools/$1: it needs a network, and one of: $tools." >&2
exit 1
