#!/bin/sh
# Imports the example workspace into a throw-away database and answers questions from it.
set -eu
cd "$(dirname "$0")"

# Nothing here may reach a database or an OpenClaw configuration of yours.
unset ANCHOR_DATABASE_URL PGHOST PGDATABASE PGSERVICE OPENCLAW_CONFIG_PATH
scratch=$(mktemp -d)
export ANCHOR_HOME="$scratch/anchor" OPENCLAW_STATE_DIR="$scratch/openclaw"
trap 'anchor db stop >/dev/null; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

run() {
  printf '\n$ anchor'
  for word; do
    case $word in *' '*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac
  done
  printf '\n'
  anchor "$@"
}

run import workspace
run search "what is Noor allergic to?" -n 1
run search "how do I roll back a release?" -n 1
run search "which wood did I pick for the shelves?" -n 1
run search "when is the train to Vienna?" --corpus sessions -n 1
run search "wifi password" -n 1
run store "I drive a Fiat" --key car
run store "I drive a Kia now" --key car
run search "what do I drive?" -n 1
run get MEMORY.md
