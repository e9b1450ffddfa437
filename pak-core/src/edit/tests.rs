//! Fails every write, truncation and sync of a commit in turn.

use std::cell::{Cell, RefCell};
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::rc::Rc;

use test_support::Tree;

use super::Editor;
use super::draft::Draft;
use super::lock::Lock;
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
struct Script {
    fail_at: Option<usize>,
    /// Whether every later step fails too, so that nothing can be cleaned up.
    for_good: bool,
    /// Whether the failing step has an effect all the same.
    takes_effect: bool,
    failed: Cell<bool>,
    log: RefCell<Vec<DiskCall>>,
}

struct Failing<'a>(&'a File, Rc<Script>);

impl Failing<'_> {
    fn run(&mut self, step: DiskCall) -> io::Result<()> {
        let script = &self.1;
        if script.failed.get() && script.for_good {
            return Err(io::ErrorKind::StorageFull.into());
        }
        let fails = script.fail_at == Some(script.log.borrow().len());
        script.log.borrow_mut().push(step.clone());
        match step {
            _ if fails && !script.takes_effect => {}
            // The header lies in one sector, which is written whole or not at all.
            DiskCall::Write(offset, bytes) if fails && offset > 0 => {
                self.0.write_all_at(&bytes[..bytes.len() / 2], offset)?;
            }
            DiskCall::Write(offset, bytes) => self.0.write_all_at(&bytes, offset)?,
            DiskCall::Truncate(length) => self.0.truncate(length)?,
            DiskCall::Sync => {}
        }
        script.failed.set(script.failed.get() || fails);
        if fails { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }
}

impl Store for Failing<'_> {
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

fn commit(path: &Path, compact: bool, script: &Rc<Script>) -> Result<()> {
    let mut editor = Editor::open_or_create(path)?;
    editor.add_bytes("gone", "")?;
    editor.remove("gone")?;
    // Several buffers long, and twice, so that one copy is written and taken back.
    editor.add_bytes("big", vec![7; 1_200_000])?;
    editor.add_bytes("twin", vec![7; 1_200_000])?;
    if compact {
        editor.rewrite(&|file| Box::new(Failing(file, script.clone())))
    } else {
        editor.append(&|file| Box::new(Failing(file, script.clone())))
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
        let attempt = |script: &Rc<Script>| {
            let home = Tree::empty();
            old.iter().for_each(|old| drop(home.write("a.pak", old)));
            let outcome = commit(&home.join("a.pak"), compact, script);
            let mut files = home.contents();
            let pack = files.remove("a.pak");
            assert!(files.is_empty(), "left behind: {:?}", files.keys());
            (outcome, pack)
        };
        let rehearsal = Rc::default();
        let new = attempt(&rehearsal).1;
        let steps = rehearsal.log.take().len();
        assert!(steps >= 8 && new != old);

        for (fail_at, mode) in (0..steps).flat_map(|step| (0..4).map(move |mode| (step, mode))) {
            let (for_good, takes_effect) = (mode & 1 != 0, mode & 2 != 0);
            let script =
                Script { fail_at: Some(fail_at), for_good, takes_effect, ..Script::default() };
            let (outcome, file) = attempt(&Rc::new(script));
            let is_in_doubt =
                outcome.unwrap_err().to_string().contains("all of the changes or none");
            let pack = file.as_deref().map(archive);
            assert!(pack == old || (is_in_doubt && pack == new), "step {fail_at}, mode {mode}");
            assert!(for_good || is_in_doubt || file == old, "step {fail_at} kept the space");
        }
    }
}

/// A power cut can lose any of the steps since the last sync, so their order is the whole defence.
#[test]
fn the_header_is_the_only_old_byte_written_and_lies_between_syncs() {
    let (home, old, script) = (Tree::empty(), old_pack(), Rc::default());
    commit(&home.write("a.pak", &old), false, &script).unwrap();
    let log = script.log.take();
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

    commit(&home.join("a.pak"), true, &script).unwrap();
    assert!(
        script.log.take().last() == Some(&DiskCall::Sync),
        "a draft is synced before its rename"
    );
}

#[test]
fn the_next_writer_removes_the_draft_of_a_killed_one() {
    let home = Tree::empty();
    let path = home.join("a.pak");
    let writers: [&dyn Fn() -> Result<()>; 4] = [
        &|| Editor::open_or_create(&path)?.commit(),
        &|| Editor::open(&path)?.commit(),
        &|| Editor::compact(&path),
        &|| Packer::new(home.path()).write_to(&path),
    ];
    for write in writers {
        fs::write(Lock::without_file(&path).draft_path(), "half a pack").unwrap();
        write().unwrap();
        assert_eq!(home.contents().into_keys().collect::<Vec<_>>(), ["a.pak"]);
    }
}

#[cfg(unix)]
#[test]
fn a_read_only_draft_is_swept() {
    let home = Tree::new(&[("draft", "half a pack")]);
    home.chmod("draft", 0o444);
    super::lock::sweep(&home.join("draft")).unwrap();
    assert!(home.contents().is_empty());
}

/// Linux seldom needs named drafts, but other systems always do.
#[test]
fn a_named_draft_is_left_alone_while_in_use_and_then_published_or_removed() {
    let home = Tree::empty();
    let lock = Lock::acquire(&home.join("a.pak")).unwrap();
    drop(Draft::named(&lock).unwrap());
    assert!(home.contents().is_empty());

    let draft = Draft::named(&lock).unwrap();
    assert!(super::lock::is_busy(&super::lock::sweep(&lock.draft_path()).unwrap_err()));
    draft.file().write_all_at(&old_pack(), 0).unwrap();
    assert!(draft.publish(lock, false).unwrap());
    assert_eq!(PakFile::open(home.join("a.pak")).unwrap().files().count(), 2);
    assert_eq!(home.contents().len(), 1);
}
