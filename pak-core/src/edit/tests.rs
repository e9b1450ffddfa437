//! Fails every write, truncation and sync of a commit in turn.

use std::cell::{Cell, RefCell};
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::rc::Rc;

use test_support::Tree;

use super::Editor;
use super::pack_lock::PackLock;
use super::replace::Replacement;
use crate::{Packer, Pak, PakFile, Result};
use pak_base::format::Header;
use pak_base::write::Store;

#[derive(Clone, Debug, PartialEq)]
enum DiskCall {
    Write(u64, Vec<u8>),
    Truncate(u64),
    Sync,
}

/// What goes wrong, and a log of what was asked for.
#[derive(Default)]
struct Faults {
    fail_at: Option<usize>,
    /// Whether every later step fails too, so that nothing can be cleaned up.
    keeps_failing: bool,
    /// Whether the failing step has an effect all the same.
    takes_effect: bool,
    failed: Cell<bool>,
    log: RefCell<Vec<DiskCall>>,
}

struct FailingStore<'a>(&'a File, Rc<Faults>);

impl FailingStore<'_> {
    fn run(&mut self, step: DiskCall) -> io::Result<()> {
        let faults = &self.1;
        if faults.failed.get() && faults.keeps_failing {
            return Err(io::ErrorKind::StorageFull.into());
        }
        let fails = faults.fail_at == Some(faults.log.borrow().len());
        faults.log.borrow_mut().push(step.clone());
        match step {
            _ if fails && !faults.takes_effect => {}
            // The header lies in one sector, which is written whole or not at all.
            DiskCall::Write(offset, bytes) if fails && offset > 0 => {
                self.0.write_all_at(&bytes[..bytes.len() / 2], offset)?;
            }
            DiskCall::Write(offset, bytes) => self.0.write_all_at(&bytes, offset)?,
            DiskCall::Truncate(length) => self.0.truncate(length)?,
            DiskCall::Sync => {}
        }
        faults.failed.set(faults.failed.get() || fails);
        if fails { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }
}

impl Store for FailingStore<'_> {
    fn read_exact_at(&mut self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.0.read_exact_at(buffer, offset)
    }

    fn write_all_at(&mut self, bytes: &[u8], offset: u64) -> io::Result<()> {
        self.run(DiskCall::Write(offset, bytes.to_vec()))
    }

    fn truncate(&mut self, length: u64) -> io::Result<()> {
        self.run(DiskCall::Truncate(length))
    }

    fn sync(&mut self) -> io::Result<()> {
        self.run(DiskCall::Sync)
    }
}

fn old_pack() -> Vec<u8> {
    Packer::new(Tree::new(&[("gone", "1"), ("kept", "2")]).path()).into_vec().unwrap()
}

fn commit(path: &Path, compact: bool, faults: &Rc<Faults>) -> Result<()> {
    let mut editor = Editor::open_or_create(path)?;
    editor.add_bytes("gone", "")?;
    editor.remove("gone")?;
    // Several buffers long, and twice, so that one copy is written and taken back.
    editor.add_bytes("big", vec![7; 1_200_000])?;
    editor.add_bytes("twin", vec![7; 1_200_000])?;
    if compact {
        editor.rewrite(&|file| Box::new(FailingStore(file, faults.clone())))
    } else {
        editor.append(&|file| Box::new(FailingStore(file, faults.clone())))
    }
}

/// The bytes of the archive in a file, which must be sound, without any tail.
fn archive(file: &[u8]) -> Vec<u8> {
    let pak = Pak::from_bytes(file).unwrap();
    pak.verify().unwrap();
    pak.as_bytes().to_vec()
}

#[test]
fn whichever_step_fails_the_pack_is_the_old_or_the_new() {
    for (old, compact) in [(Some(old_pack()), false), (Some(old_pack()), true), (None, false)] {
        let attempt = |faults: &Rc<Faults>| {
            let home = Tree::empty();
            old.iter().for_each(|old| drop(home.write("a.pak", old)));
            let outcome = commit(&home.join("a.pak"), compact, faults);
            let mut files = home.contents();
            let pack = files.remove("a.pak");
            assert!(files.is_empty(), "left behind: {:?}", files.keys());
            (outcome, pack)
        };
        let no_faults = Rc::default();
        let new = attempt(&no_faults).1;
        let steps = no_faults.log.take().len();
        assert!(steps >= 8 && new != old);

        for (fail_at, mode) in (0..steps).flat_map(|step| (0..4).map(move |mode| (step, mode))) {
            let (keeps_failing, takes_effect) = (mode & 1 != 0, mode & 2 != 0);
            let faults =
                Faults { fail_at: Some(fail_at), keeps_failing, takes_effect, ..Faults::default() };
            let (outcome, file) = attempt(&Rc::new(faults));
            let is_in_doubt =
                outcome.unwrap_err().to_string().contains("all of the changes or none");
            let pack = file.as_deref().map(archive);
            assert!(pack == old || (is_in_doubt && pack == new), "step {fail_at}, mode {mode}");
            assert!(keeps_failing || is_in_doubt || file == old, "step {fail_at} kept the space");
        }
    }
}

/// A power cut can lose any of the steps since the last sync, so their order is the whole defence.
#[test]
fn the_header_is_the_only_old_byte_written_and_lies_between_syncs() {
    let (home, old, faults) = (Tree::empty(), old_pack(), Rc::default());
    commit(&home.write("a.pak", &old), false, &faults).unwrap();
    let log = faults.log.take();
    let [earlier @ .., DiskCall::Sync, DiskCall::Write(0, header), DiskCall::Sync] = &log[..]
    else {
        panic!("a commit must end in a sync, the header and a sync");
    };
    assert_eq!(header.len(), Header::SIZE);
    for step in earlier {
        if let DiskCall::Write(offset, _) | DiskCall::Truncate(offset) = step {
            assert!(*offset >= old.len() as u64);
        }
    }

    commit(&home.join("a.pak"), true, &faults).unwrap();
    assert!(
        faults.log.take().last() == Some(&DiskCall::Sync),
        "a draft is synced before its rename"
    );
}

#[test]
fn the_next_writer_removes_the_draft_of_a_killed_one() {
    let home = Tree::empty();
    let (path, source) = (home.join("a.pak"), Tree::new(&[("a", "1")]));
    let writers: [&dyn Fn() -> Result<()>; 4] = [
        &|| Editor::open_or_create(&path)?.commit(),
        &|| Editor::open(&path)?.commit(),
        &|| Editor::compact(&path),
        &|| Packer::new(source.path()).write_to(&path),
    ];
    for write in writers {
        fs::write(PackLock::without_file(&path).draft_path(), "half a pack").unwrap();
        write().unwrap();
        assert_eq!(home.contents().into_keys().collect::<Vec<_>>(), ["a.pak"]);
    }
}

/// Linux seldom needs a draft to have a name from the start, but other systems always do.
#[test]
fn a_named_draft_is_published_like_an_unnamed_one() {
    let home = Tree::empty();
    let pack = PackLock::acquire(&home.join("a.pak")).unwrap();
    let draft = crate::lock::create_draft(&pack.draft_path(), &pack.path).unwrap();
    let replacement = Replacement::with_draft(pack, draft).unwrap();
    replacement.file().write_all_at(&old_pack(), 0).unwrap();
    let second = Editor::create(home.join("a.pak")).unwrap_err();
    assert_eq!(second.io_kind(), io::ErrorKind::Deadlock);
    assert!(replacement.publish(false).unwrap());
    assert_eq!(PakFile::open(home.join("a.pak")).unwrap().files().count(), 2);
    assert_eq!(home.contents().len(), 1);
}
