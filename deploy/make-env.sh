#!/bin/sh
# Writes new keys and passwords for docker-compose.yml to .env, or to the file that is named.
set -eu
file=${1:-"$(dirname "$0")/../.env"}

if [ -e "$file" ]; then
  echo "$file exists, and is left as it is: the store cannot be read without its master key." >&2
  exit 1
fi

# Hex needs no escaping in a URL.
hex() { od -An -v -N32 -tx1 /dev/urandom | tr -d ' \n'; }

umask 077
cat >"$file" <<END
TOOLGATE_ADMIN_KEY=$(hex)
TOOLGATE_MASTER_KEY=$(head -c 32 /dev/urandom | base64)
TOOLGATE_EXECUTOR_KEY=$(hex)
TOOLGATE_REGISTRY_KEY=$(hex)
TOOLGATE_ADAPTER_KEY=$(hex)
POSTGRES_PASSWORD=$(hex)
REDIS_PASSWORD=$(hex)
END
echo "Wrote $file. Keep a copy of its master key apart from your backups."
