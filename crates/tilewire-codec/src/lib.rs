//! Length-prefixed packet frames and a big-endian binary codec.
