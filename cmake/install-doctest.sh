#!/bin/sh
# Installs doctest from Debian's packages when run as root there. Elsewhere CMake fetches it.
set -eu
if [ ! -e /usr/include/doctest/doctest.h ] && [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
  apt-get update -qq
  apt-get install -y -qq doctest-dev
fi
