//! What the library does at run time. These tests need no compiler, so they run on every target.

#[cfg(all(feature = "deflate", feature = "zstd"))]
mod compression;
mod conformance;
mod damage;
mod embedded;
mod extract;
#[cfg_attr(not(all(feature = "deflate", feature = "zstd")), allow(dead_code))]
mod forge;
mod format;
mod golden_patches;
mod install;
mod layers;
#[cfg(unix)]
mod links;
mod model;
mod mods;
mod mounts;
mod prefix;
mod properties;
mod views;
mod walk;

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use bstpak::{EmbeddedPak, ErrorKind, Mount, Packer, Pak, Resolver, include_pak};
use test_support::Tree;

static FIXTURE: EmbeddedPak = include_pak!("tests/fixtures/tree", debug = "embedded");

/// A layer of the user's own.
struct Shelf(BTreeMap<String, Vec<u8>>);

impl bstpak::Source for Shelf {
    fn names(&self) -> io::Result<Vec<String>> {
        Ok(self.0.keys().rev().cloned().collect())
    }

    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        Ok(self.0[name].clone())
    }
}

/// A zip file of these files and folders, every other one compressed.
#[cfg(feature = "zip")]
fn zipped(contents: &BTreeMap<String, Vec<u8>>) -> Vec<u8> {
    use test_support::ZipEntry;

    let entry = |(at, (name, bytes)): (usize, (&String, &Vec<u8>))| match at % 2 {
        0 => ZipEntry::stored(name, bytes),
        _ => ZipEntry::deflated(name, bytes),
    };
    test_support::zip(&contents.iter().enumerate().map(entry).collect::<Vec<_>>())
}

/// The bytes of an archive that holds `files`.
fn archive(files: &[(&str, &str)]) -> Vec<u8> {
    Packer::new(Tree::new(files).path()).optional(true).into_vec().unwrap()
}

/// Writes a pack file called `name` into `tree`.
fn pack_in(tree: &Tree, name: &str, files: &[(&str, &str)]) -> PathBuf {
    tree.write(name, archive(files))
}

fn names(pak: Pak<'_>) -> Vec<&str> {
    pak.files().map(|file| file.name()).collect()
}

fn text(resolver: &Resolver, name: &str) -> String {
    resolver.read(name).unwrap().as_str().unwrap().to_owned()
}

fn resolver(mounts: impl IntoIterator<Item = Mount>) -> bstpak::Result<Resolver> {
    mounts.into_iter().fold(Resolver::builder(), |all, mount| all.mount(mount)).build()
}

fn texts(resolver: &Resolver, name: &str) -> Vec<String> {
    resolver.read_all(name).unwrap().iter().map(|it| it.as_str().unwrap().to_owned()).collect()
}

fn problems(resolver: &Resolver) -> String {
    resolver.problems().iter().map(|problem| format!("{problem}\n")).collect()
}

/// A folder's entries, with a `/` after each folder.
fn listing(resolver: &Resolver, folder: &str) -> Vec<String> {
    let entries = resolver.read_dir(folder).unwrap();
    entries
        .iter()
        .map(|e| format!("{}{}", e.bare_name(), if e.is_dir() { "/" } else { "" }))
        .collect()
}

#[track_caller]
fn failure<T: std::fmt::Debug>(result: bstpak::Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}
