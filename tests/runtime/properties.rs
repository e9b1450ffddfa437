//! Seeded random trees.

use std::collections::BTreeSet;

use bstpak::{Mount, Packer, Pak, PakFile, Resolver};
use fastrand::Rng;
use test_support::Tree;

use crate::listing;

/// Chosen to sort around `/`, and to be each other's prefixes.
const SEGMENTS: [&str; 9] =
    ["a", "a.b", "a b", "a-", "a0", "é", "壁", ".x", "a-name-of-some-length"];

pub fn random_name(rng: &mut Rng) -> String {
    (0..rng.usize(1..=3)).map(|_| rng.choice(SEGMENTS).unwrap()).collect::<Vec<_>>().join("/")
}

pub fn random_tree(rng: &mut Rng) -> Tree {
    let tree = Tree::empty();
    for _ in 0..rng.usize(..25) {
        let name = random_name(rng);
        let path = tree.join(&name);
        if path.exists() || path.ancestors().any(|above| above.is_file()) {
            continue;
        }
        let size = if rng.u8(..40) == 0 { 600_000 } else { rng.usize(..4) * 7 };
        tree.write(&if rng.u8(..6) == 0 { name + "/" } else { name }, vec![rng.u8(..2); size]);
    }
    tree
}

pub fn for_each_seed(check: impl Fn(&mut Rng)) {
    // Under Wine, thirty take minutes.
    let seeds = if cfg!(windows) { 6 } else { 30 };
    for seed in 0..seeds {
        println!("seed {seed}");
        check(&mut Rng::with_seed(seed));
    }
}

#[test]
fn a_tree_survives_packing_and_extraction() {
    for_each_seed(|rng| {
        let (tree, out, align) = (random_tree(rng), Tree::empty(), 1 << rng.u8(..=12));
        let bytes = Packer::new(tree.path()).optional(true).align(align).into_vec().unwrap();
        Pak::from_bytes(&bytes).unwrap().extract_to(out.path()).unwrap();
        assert!(out.contents() == tree.contents());
        assert!(Packer::new(out.path()).optional(true).align(align).into_vec().unwrap() == bytes);
    });
}

#[test]
fn the_readers_over_bytes_and_over_files_agree() {
    for_each_seed(|rng| {
        let (tree, home) = (random_tree(rng), Tree::empty());
        Packer::new(tree.path()).optional(true).write_to(home.join("x.pak")).unwrap();
        let (bytes, pack) = (home.read("x.pak"), PakFile::open(home.join("x.pak")).unwrap());
        let pak = Pak::from_bytes(&bytes).unwrap();
        pak.verify().and_then(|()| pack.verify()).unwrap();
        assert!(pak.files().map(|file| file.name()).eq(pack.files().map(|file| file.name())));
        for name in (0..100).map(|_| random_name(rng)) {
            let on_disk = std::fs::read(tree.join(&name)).ok();
            assert!(pak.get(&name).map(|file| file.bytes()) == on_disk.as_deref(), "{name}");
            assert!(pack.read(&name).ok() == on_disk, "{name}");
        }
    });
}

#[test]
fn every_kind_of_layer_agrees_with_a_model_of_precedence() {
    for_each_seed(|rng| {
        let (low, high, home) = (random_tree(rng), random_tree(rng), Tree::empty());
        Packer::new(low.path()).optional(true).write_to(home.join("1.pak")).unwrap();
        Packer::new(high.path()).optional(true).write_to(home.join("2.pak")).unwrap();
        let loose = Resolver::builder().dir(low.path()).dir(high.path());
        let resolvers = [
            loose.clone(),
            loose.snapshot(true),
            Resolver::builder().mount(Mount::each_in(home.path())),
            Resolver::builder().dir(high.path()).mount(Mount::path(home.join("1.pak"))),
        ]
        .map(|builder| builder.build().unwrap());

        let winner =
            |name: &str| [high.join(name), low.join(name)].into_iter().find(|path| path.exists());
        let known: BTreeSet<_> =
            low.contents().into_keys().chain(high.contents().into_keys()).collect();
        let files: Vec<_> = known
            .iter()
            .filter(|n| !n.ends_with('/') && winner(n).unwrap().is_file())
            .cloned()
            .collect();
        let probes: Vec<_> = (0..30).map(|_| random_name(rng)).chain(known).collect();
        for resolver in &resolvers {
            assert_eq!(resolver.files().unwrap(), files);
            assert_eq!(listing(resolver, ""), listing(&resolvers[0], ""));
            for name in &probes {
                let path = winner(name);
                assert_eq!(resolver.exists(name).unwrap(), path.is_some(), "{name}");
                let expected = path.as_ref().and_then(|path| std::fs::read(path).ok());
                assert!(resolver.read(name).ok().as_deref() == expected.as_deref(), "{name}");
                if path.is_some_and(|path| path.is_dir()) {
                    assert_eq!(listing(resolver, name), listing(&resolvers[0], name), "{name}");
                }
            }
        }
    });
}
