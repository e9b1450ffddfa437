//! A program with a pack attached.

use pak_core::{Fuser, Packer};
use test_support::{Tree, assert_mentions, fake_program};

use crate::host::*;

#[test]
fn a_fused_program_can_be_read_but_not_changed() {
    let files = Tree::new(&[("a", "first"), ("b/c", "second")]);
    for program in [fake_program::linux(4096), fake_program::windows(4096)] {
        let home = Tree::empty();
        let game = home.write("game", program);
        assert!(!can_handle(&game));
        Fuser::with_folder(&game, Packer::new(files.path())).write_to(&game).unwrap();
        assert!(can_handle(&game));

        let out = Tree::empty();
        assert_eq!(extract(&game, out.path()), [0; 3]);
        assert_eq!(out.contents(), files.contents());

        let before = (home.contents(), out.contents());
        assert_eq!(
            pack_files(&game, "new", out.path(), &["a"], PK_PACK_MOVE_FILES),
            E_UNKNOWN_FORMAT
        );
        assert_mentions(MESSAGES.take(), &["game", "pak fuse"]);
        assert_eq!(delete_files(&game, &["a"]), E_UNKNOWN_FORMAT);
        assert_mentions(MESSAGES.take(), &["game", "pak fuse"]);
        assert_eq!((home.contents(), out.contents()), before);
    }
}
