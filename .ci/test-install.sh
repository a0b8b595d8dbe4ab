#!/usr/bin/env bash
# Installs cbirlab in the three ways that the README gives, and has each binary
# draw a figure outside the checkout. The git URL serves the last commit.
set -euo pipefail
repo=$(git rev-parse --show-toplevel)
module=$(cd "$repo" && go list -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

git clone --quiet "$repo" clone
(cd clone && GOBIN=$work/from-clone go install ./cmd/cbirlab)

GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$work/clone.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
	GOPRIVATE=$module GOBIN=$work/from-url go install "$module/cmd/cbirlab@$(git -C clone rev-parse HEAD)"

target=linux-$(go env GOARCH)
make --silent -C clone dist VERSION=trial TARGETS="$target"
(cd clone/dist && shasum -a 256 --check SHA256SUMS)
mkdir from-archive
tar -xzf "clone/dist/cbirlab-trial-$target.tar.gz" --strip-components=1 -C from-archive
rm -rf clone

[[ $(from-archive/cbirlab --version) == *trial* ]]
for way in from-clone from-url from-archive; do
	"$way/cbirlab" --version
	"$way/cbirlab" completion bash >/dev/null
	"$way/cbirlab" reproduce --set repeats=2 --out "$way/results" >/dev/null 2>"$way/log" || { cat "$way/log"; exit 1; }
	test -s "$way/results/shahabi-fig3/shahabi-fig3.pdf"
	cmp "$way/results/shyu-fig1/trials.csv" from-clone/results/shyu-fig1/trials.csv
done
echo "all three installs work"
