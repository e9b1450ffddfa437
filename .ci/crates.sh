# Sourced by the scripts that package and publish the crates.

# What is published, each after the crates that it depends on.
readonly CRATES=(pak-base pak-core pak-macros bstpak pak-cli pak-compat pak-http pak-bevy)
VERSION=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
readonly VERSION
