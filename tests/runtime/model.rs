//! Random load orders of every kind of mount, against a plain statement of the rules.

use std::collections::{BTreeMap, BTreeSet};

use bstpak::{ErrorKind, Mount, Packer, Resolver};
use fastrand::Rng;
use test_support::Tree;

use crate::properties::{for_each_seed, random_name, random_tree};
use crate::{FIXTURE, Shelf, listing};

/// What a mount shows: each file with its bytes, each folder with `None`, and what it removes.
#[derive(Default)]
struct Shown {
    items: BTreeMap<String, Option<Vec<u8>>>,
    removed: Vec<String>,
    removed_if_empty: Vec<String>,
}

fn join(folder: &str, name: &str) -> String {
    format!("{folder}/{name}").trim_matches('/').to_owned()
}

fn is_within(name: &str, folder: &str) -> bool {
    folder.is_empty() || format!("{name}/").starts_with(&format!("{folder}/"))
}

fn folders_above(name: &str) -> impl Iterator<Item = String> {
    name.match_indices('/').map(|(end, _)| name[..end].to_owned())
}

impl Shown {
    fn new(contents: &BTreeMap<String, Vec<u8>>, subtree: &str, at: &str, removals: bool) -> Self {
        let mut shown = Self::default();
        let placed = |name: &str| {
            is_within(name, subtree)
                .then(|| join(at, name[subtree.len()..].trim_start_matches('/')))
        };
        shown.items.extend(folders_above(&format!("{at}/")).map(|folder| (folder, None)));
        for (name, bytes) in contents {
            let folders = folders_above(name).filter_map(|folder| placed(&folder));
            shown.items.extend(folders.map(|folder| (folder, None)));
            if let Some(folder) = name.strip_suffix(".wh..wh.folder").filter(|_| removals) {
                shown.removed_if_empty.extend(placed(folder.trim_end_matches('/')));
            } else if removals && name.contains(".wh.") {
                let hidden = name.replace(".wh.", "");
                let covers_all = is_within(subtree, &hidden);
                shown.removed.extend(if covers_all {
                    Some(at.to_owned())
                } else {
                    placed(&hidden)
                });
            } else if !name.ends_with('/') {
                shown.items.extend(placed(name).map(|name| (name, Some(bytes.clone()))));
            }
        }
        shown
    }
}

/// Every layer's item of this name that is not removed, the highest first.
fn copies<'a>(layers: &'a [Shown], name: &str) -> Vec<Option<&'a [u8]>> {
    let mut copies = Vec::new();
    let highest = layers.iter().rfind(|layer| layer.items.contains_key(name));
    if highest.is_some_and(|layer| layer.removed_if_empty.iter().any(|folder| folder == name)) {
        let mut all = layers.iter().flat_map(|layer| layer.items.keys());
        let is_child = |item: &str| folders_above(item).last().as_deref() == Some(name);
        if !all.any(|item| is_child(item) && !self::copies(layers, item).is_empty()) {
            return copies;
        }
    }
    for layer in layers.iter().rev() {
        copies.extend(layer.items.get(name).map(Option::as_deref));
        if layer.removed.iter().any(|removed| is_within(name, removed)) {
            break;
        }
    }
    copies
}

fn random_mount(rng: &mut Rng, disks: &mut Vec<Tree>) -> (Mount, Shown) {
    let (tree, home) = (random_tree(rng), Tree::empty());
    for _ in 0..rng.usize(..4) {
        let hidden = random_name(rng);
        let (folder, base) = hidden.rsplit_once('/').unwrap_or(("", &hidden));
        if !tree.join(folder).ancestors().any(|above| above.is_file()) {
            let marker = if rng.u8(..3) == 0 { ".wh.folder" } else { base };
            tree.write(&join(folder, &format!(".wh.{marker}")), "");
        }
    }
    let mut contents = tree.contents();
    let kind = rng.u8(..8);
    if kind > 4 {
        contents.retain(|name, _| !name.ends_with('/'));
    }
    let pack = || Packer::new(tree.path()).optional(true).into_vec().unwrap();
    let mount = match kind {
        0 | 1 => Mount::path(tree.path()),
        2 => Mount::path(home.write("mod", pack())),
        3 => Mount::archive(pack()),
        #[cfg(feature = "zip")]
        4 => Mount::path(home.write("mod", crate::zipped(&contents))),
        5 => Mount::files(contents.clone()),
        6 => Mount::source(Shelf(contents.clone())),
        _ => {
            contents =
                FIXTURE.pak().files().map(|it| (it.name().into(), it.bytes().into())).collect();
            Mount::embedded(&FIXTURE)
        }
    };
    disks.extend([tree, home]);

    let folders: Vec<_> = contents.keys().flat_map(|name| folders_above(name)).collect();
    let subtree = rng.choice(folders).filter(|_| rng.u8(..4) == 0).unwrap_or_default();
    let at = if rng.u8(..4) == 0 { random_name(rng) } else { String::new() };
    let removals = rng.bool();
    let shown = Shown::new(&contents, &subtree, &at, removals);
    (mount.subtree(&subtree).at(&at).removals(removals), shown)
}

/// Compares `resolver` with what lies in `top` of the model. `retype` gives a name as it is asked.
fn compare(resolver: &Resolver, layers: &[Shown], top: &str, retype: fn(&str) -> String) {
    let all = layers.iter().flat_map(|layer| layer.items.keys().chain(&layer.removed));
    let inside = all.filter(|name| is_within(name, top) && *name != top && !name.is_empty());
    let names: BTreeSet<_> = inside.map(|name| name[top.len()..].trim_start_matches('/')).collect();
    let winner = |name: &str| copies(layers, &join(top, name)).first().copied();

    let files: Vec<_> = names.iter().filter(|name| matches!(winner(name), Some(Some(_)))).collect();
    assert_eq!(resolver.files().unwrap().iter().collect::<Vec<_>>(), files);
    let read: Vec<_> = resolver.iter().map(Result::unwrap).collect();
    assert_eq!(
        Vec::from_iter(read.iter().map(|it| (it.name(), it.bytes()))),
        Vec::from_iter(files.iter().map(|name| (**name, winner(name).flatten().unwrap()))),
    );
    let counted = files
        .iter()
        .map(|name| (**name, copies(layers, &join(top, name)).iter().flatten().count()));
    let conflicts = resolver.conflicts().unwrap();
    assert_eq!(
        Vec::from_iter(conflicts.iter().map(|it| (it.name(), it.origins().len()))),
        Vec::from_iter(counted.filter(|&(_, count)| count > 1)),
    );
    for &name in &names {
        let (typed, expected) = (retype(name), winner(name));
        assert_eq!(resolver.exists(&typed).unwrap(), expected.is_some(), "{name}");
        assert_eq!(resolver.get(&typed).unwrap().as_deref(), expected.flatten(), "{name}");
        match (resolver.read(&typed), expected) {
            (Ok(asset), Some(Some(bytes))) => {
                assert!(*asset == *bytes && asset.name() == name, "{name}")
            }
            (Err(error), Some(None)) => assert_eq!(error.kind(), ErrorKind::IsADirectory),
            (Err(error), None) => assert_eq!(error.kind(), ErrorKind::NotFound),
            (found, _) => panic!("{name}: {found:?}"),
        }
        if expected != Some(None) {
            let (found, all) =
                (resolver.read_all(&typed).unwrap(), copies(layers, &join(top, name)));
            assert!(found.iter().map(|asset| &**asset).eq(all.into_iter().flatten()), "{name}");
        }
    }
    for folder in names.iter().copied().filter(|name| winner(name) == Some(None)).chain([""]) {
        let children = names.iter().filter_map(|name| {
            let (parent, base) = name.rsplit_once('/').unwrap_or(("", name));
            let item = winner(name).filter(|_| parent == folder)?;
            Some(format!("{base}{}", if item.is_some() { "" } else { "/" }))
        });
        assert_eq!(listing(resolver, &retype(folder)), children.collect::<Vec<_>>(), "{folder}");
    }
}

#[test]
fn any_load_order_agrees_with_the_model() {
    for_each_seed(|rng| {
        let (mut builder, mut layers, mut disks) = (Resolver::builder(), Vec::new(), Vec::new());
        for _ in 0..rng.usize(1..6) {
            let (mount, shown) = random_mount(rng, &mut disks);
            builder = builder.mount(mount);
            layers.push(shown);
        }
        let ignore_case = rng.bool();
        let retype = if ignore_case { str::to_uppercase } else { str::to_owned };
        let resolver = builder.snapshot(rng.bool()).ignore_case(ignore_case).build().unwrap();
        compare(&resolver, &layers, "", retype);
        for folder in resolver.read_dir("").unwrap().iter().filter(|entry| entry.is_dir()) {
            compare(
                &resolver.subtree(&retype(folder.name())).unwrap(),
                &layers,
                folder.name(),
                retype,
            );
        }
    });
}
