//! When a pack is rewritten, and which files a new pack may replace.

use pak_core::{Editor, ErrorKind, Packer, PakFile, Result};
use test_support::{Tree, assert_mentions};

use crate::{edit, edit_in_place, listing, packed};

fn holds(home: &Tree, text: &str) -> bool {
    home.read("a.pak").windows(text.len()).any(|bytes| bytes == text.as_bytes())
}

#[test]
fn what_is_removed_replaced_or_renamed_leaves_no_trace() {
    type Change = fn(&mut Editor<'_>) -> Result<()>;
    let changes: [(Change, &str); 5] = [
        (|editor| editor.remove("boss"), "spoiler"),
        (|editor| editor.add_bytes("boss", "new"), "spoiler"),
        (|editor| editor.remove("boss").and_then(|()| editor.rename("kept", "boss")), "spoiler"),
        (|editor| editor.rename("boss", "enemy"), "boss"),
        (|editor| editor.remove("sequel"), "sequel"),
    ];
    for (change, trace) in changes {
        let files = [("boss", "spoiler"), ("kept", "1"), ("sequel/", "")];
        let ((home, path), (quick, quick_path)) = (packed(&files), packed(&files));
        edit(&path, change);
        edit_in_place(&quick_path, change);
        assert!(!holds(&home, trace) && holds(&quick, trace), "{trace}");
        assert_eq!(listing(&path), listing(&quick_path));
    }
}

#[test]
fn adding_appends_and_the_next_removal_drops_all_dead_space() {
    let (home, path) = packed(&[("boss", "spoiler"), ("kept", "1"), ("saves/", "")]);
    edit_in_place(&path, |editor| editor.remove("boss"));
    let before = home.read("a.pak");
    edit(&path, |editor| {
        editor.add_bytes("saves/1", "draft")?;
        editor.add_bytes("saves/1", "2")
    });
    assert_eq!(home.read("a.pak")[32..before.len()], before[32..]);

    edit(&path, |editor| editor.remove("saves"));
    assert_eq!(home.read("a.pak"), packed(&[("kept", "1")]).0.read("a.pak"));
}

#[test]
fn a_new_pack_replaces_only_a_pack_or_an_empty_file() {
    let (home, path) = packed(&[("a", "1")]);
    let (source, whole) = (Tree::new(&[("a", "1")]), home.read("a.pak"));
    let writers: [&dyn Fn() -> Result<()>; 2] =
        [&|| Packer::new(source.path()).write_to(&path), &|| Editor::create(&path)?.commit()];
    for write in writers {
        for text in ["B", "BSTPAK", "BSTPAK is the format of our packs, and these are notes.", "x"]
        {
            home.write("a.pak", text);
            let error = write().unwrap_err();
            assert_eq!(error.kind(), ErrorKind::AlreadyExists);
            assert_mentions(error, &["a.pak` is not a BSTPAK archive", "delete it first"]);
            assert_eq!(home.read("a.pak"), text.as_bytes());
        }
        let pointer = b"version https://git-lfs.github.com/spec/v1\n";
        for old in [&whole[..], &whole[..12], &whole[..40], b"", pointer] {
            home.write("a.pak", old);
            write().unwrap();
            PakFile::open(&path).unwrap();
        }
    }
}
