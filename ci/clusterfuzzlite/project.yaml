language: c++
# The programs are built on Debian 12, and need its C library or a later one.
base_os_version: ubuntu-24-04
