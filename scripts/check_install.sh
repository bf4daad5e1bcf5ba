#!/usr/bin/env bash
# Install a wheel or a git+file:// address in a new environment, and use it outside the checkout.
set -euo pipefail
readme="$(cd "$(dirname "$0")/.." && pwd)/README.md"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
"${PYTHON:-python3}" -m venv "$work/env"  # from here, where .python-version applies
cd "$work"
env/bin/pip install --quiet "$1"
export PATH="$work/env/bin:$PATH"

synparse demo
echo "Owls hunt mice." | synparse parse | grep "(VP"
cp "$(python -c 'import synparse; print(synparse.__path__[0])')"/sample/*.{mrg,txt} .
synparse train train.mrg --output parser.model
synparse parse dev.mrg --input trees --model parser.model --output dev.parsed
synparse evalb dev.mrg dev.parsed
sed -n '/^```python$/,/^```$/{/^```/!p;}' "$readme" > example.py
test -s example.py
python example.py
