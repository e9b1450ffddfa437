//! The patches and the fused program in `tests/golden/0.1`, which `pak` 0.1 wrote.

use bstpak::{Editor, Listing, Mount, PakFile, Resolver};
use test_support::{Tree, fake_program};

use crate::{problems, resolver};

const GOLDEN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/0.1");

/// Each file of a version with its text, and each empty folder with a slash.
const VERSION_1_0: &str = "credits/x=x, empty/, kept=same, maps/cave=cave, maps/old/town=town, \
                           music=theme, run=sh, saves/first=1, version=1.0";
const VERSION_1_1: &str = "brief/note=note, credits=all, kept=same, maps/cave=cave, music=theme, \
                           run*=sh, saves/first=1, version=1.1";
const VERSION_1_2: &str = "credits=all, kept=same, maps/café=open, maps/cave=deep cave, \
                           music/theme=remix, run*=sh, saves/, version=1.2";

fn golden(name: &str) -> Mount {
    Mount::path(format!("{GOLDEN}/{name}"))
}

/// A star marks an executable file.
fn described(assets: &Resolver) -> String {
    let listing = Listing::new(assets).unwrap();
    let entries =
        listing.iter().map(|(name, entry)| match (entry.is_dir(), entry.is_executable()) {
            (true, _) => format!("{name}/"),
            (_, true) => format!("{name}*={}", assets.read_text(name).unwrap()),
            _ => format!("{name}={}", assets.read_text(name).unwrap()),
        });
    entries.collect::<Vec<_>>().join(", ")
}

#[test]
fn the_golden_patches_apply_to_the_golden_pack_and_program() {
    for (patches, expected) in [
        (&[][..], VERSION_1_0),
        (&["1.1"], VERSION_1_1),
        (&["1.1", "1.2"], VERSION_1_2),
        (&["1.0-to-1.2"], VERSION_1_2),
        (&["1.1", "1.0-to-1.2"], VERSION_1_2),
    ] {
        let (folder, names) = (Tree::empty(), patches.iter().map(|it| format!("patch-{it}.pak")));
        for name in names.clone() {
            folder.write(&name, std::fs::read(format!("{GOLDEN}/{name}")).unwrap());
        }
        for game in ["game-1.0.pak", "fused-1.0"] {
            let patched = resolver([golden(game), Mount::patches_in(folder.path())]).unwrap();
            assert_eq!((described(&patched), problems(&patched)), (expected.into(), String::new()));
            let layers = names.clone().map(|name| golden(&name).removals(true));
            let layered = resolver([golden(game)].into_iter().chain(layers)).unwrap();
            assert_eq!(described(&layered), expected, "{patches:?}");
        }
    }
}

#[test]
fn merging_the_golden_patches_gives_the_golden_merged_patch() {
    let home = Tree::empty();
    let mut editor = Editor::create(home.join("merged.pak")).unwrap();
    editor.add_merged_patches(["patch-1.2.pak", "patch-1.1.pak"].map(golden)).unwrap();
    editor.commit().unwrap();
    assert!(home.read("merged.pak") == include_bytes!("../golden/0.1/patch-1.0-to-1.2.pak"));
}

#[test]
fn the_golden_fused_program_holds_its_program_and_its_whole_pack() {
    let fused = include_bytes!("../golden/0.1/fused-1.0");
    assert!(fused.starts_with(&fake_program::linux(256)));
    let pack = PakFile::open(format!("{GOLDEN}/fused-1.0")).unwrap();
    let attached = &fused[pack.offset() as usize..][..pack.size() as usize];
    assert!(attached == include_bytes!("../golden/0.1/game-1.0.pak"));
}
