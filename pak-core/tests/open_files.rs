//! More mods than a program may have open files.

use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use pak_core::{AssetReader, Editor, ErrorKind, Mount, Packer, PakFile, Resolver};
use test_support::{Tree, ZipEntry, assert_mentions, set_modified, zip};

/// An archive of one file: a pack if `number` is even, and otherwise a zip file.
fn archive(number: usize, contents: &str) -> Vec<u8> {
    let name = number.to_string();
    match number % 2 {
        0 => Packer::new(Tree::new(&[(&name, contents)]).path()).into_vec().unwrap(),
        _ => zip(&[ZipEntry::stored(name, contents)]),
    }
}

fn file_name(number: usize) -> String {
    format!("{number:04}.{}", ["pak", "zip"][number % 2])
}

fn mods(count: usize) -> Tree {
    let mods = Tree::empty();
    for number in 0..count {
        mods.write(&file_name(number), archive(number, &format!("old {number}")));
    }
    mods
}

/// Changes two mods in ways that leave their old bytes where they were.
fn edit_and_touch(mods: &Tree, pack: usize, zip: usize) {
    let mut editor = Editor::open(mods.join(&file_name(pack))).unwrap().in_place(true);
    editor.add_bytes(&pack.to_string(), "new").unwrap();
    editor.commit().unwrap();
    set_modified(&mods.join(&file_name(zip)), SystemTime::now() + Duration::from_secs(60));
}

fn mount(mods: &Path) -> Resolver {
    Resolver::builder().mount(Mount::each_in(mods)).skip_broken(true).build().unwrap()
}

fn read(assets: &Resolver, number: usize) -> pak_core::Result<String> {
    Ok(assets.read(&number.to_string())?.as_str().unwrap().to_owned())
}

fn assert_all_old(assets: &Resolver, numbers: impl Iterator<Item = usize>) {
    for number in numbers {
        assert_eq!(read(assets, number).unwrap(), format!("old {number}"));
    }
}

#[cfg(unix)]
mod under_a_limit {
    use std::error::Error;
    use std::fs::File;
    use std::{env, io, iter, process, thread};

    use super::*;

    const LIMIT: usize = 256;
    const EMFILE: i32 = 24;

    /// The limit and the pool belong to the whole process, so the test gets one of its own.
    #[test]
    fn two_thousand_mods_leave_most_descriptors_free() {
        if env::var_os("IS_LIMITED").is_some() {
            return run();
        }
        let own = test_support::command(env::current_exe().unwrap());
        let output = process::Command::new("sh")
            .args(["-c", &format!(r#"ulimit -n {LIMIT} && exec "$@""#), "sh"])
            .arg(own.get_program())
            .args(own.get_args())
            .arg("under_a_limit")
            .env("IS_LIMITED", "1")
            .output()
            .unwrap();
        assert_mentions(String::from_utf8_lossy(&output.stdout), &["ok. 1 passed"]);
    }

    fn take_all_descriptors() -> Vec<File> {
        iter::from_fn(|| File::open("/dev/null").ok()).collect()
    }

    fn run() {
        let (mods, free_at_first) = (mods(2000), take_all_descriptors().len());
        let assets = mount(mods.path());
        assets.refresh().unwrap();
        assert!(assets.problems().is_empty());
        thread::scope(|scope| {
            scope.spawn(|| assert_all_old(&assets, 0..2000));
            scope.spawn(|| assert_all_old(&assets, (0..2000).rev()));
        });
        // However many readers a mod has, they share one descriptor.
        let open = |number: usize| assets.open(&number.to_string()).unwrap();
        let readers: Vec<_> = (100..400).map(|other| (open(other), open(99)).1).collect();

        let taken = take_all_descriptors();
        assert!(taken.len() > LIMIT * 2 / 3, "{} are left", taken.len());
        assert_all_old(&assets, 0..2000);
        for number in [0, 1] {
            let path = mods.join(&file_name(number));
            let error = Resolver::builder().mount(Mount::path(path)).build().unwrap_err();
            let source = error.source().unwrap().downcast_ref::<io::Error>().unwrap();
            assert_eq!(source.raw_os_error(), Some(EMFILE));
        }
        drop((taken, readers, assets));
        assert_eq!(take_all_descriptors().len(), free_at_first);
    }
}

/// Enough mods that those from 100 to 103 are closed once all have been mounted.
const MANY: usize = 150;

/// The pool belongs to the whole process, so tests take turns with it. One that ended while another
/// was mounting would free its reservations, and mods that should be closed would stay open.
fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    pak_base::sys::lock(&TURN)
}

#[test]
fn a_closed_mod_that_was_replaced_or_removed_is_an_error_until_a_refresh() {
    let _turn = take_turn();
    let mods = mods(MANY);
    let assets = mount(mods.path());
    for number in 100..104 {
        let path = mods.join(&file_name(number));
        let modified = fs::metadata(&path).unwrap().modified().unwrap();
        // Two are overwritten in place, and two are new files. Each keeps its size and its time.
        if number >= 102 {
            fs::remove_file(&path).unwrap();
        }
        fs::write(&path, archive(number, &format!("new {number}"))).unwrap();
        set_modified(&path, modified);
        assert_mentions(read(&assets, number).unwrap_err(), &[&file_name(number), "replaced"]);
    }
    // A read from the middle of a file has no checksum to save it, so opening must fail.
    assert_mentions(assets.open("100").unwrap_err(), &["replaced", "refresh"]);
    mods.remove(&file_name(99));
    let error = read(&assets, 99).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Io);
    assert_mentions(error, &[&file_name(99), "removed"]);

    assets.refresh().unwrap();
    assert_eq!(read(&assets, 99).unwrap_err().kind(), ErrorKind::NotFound);
    for number in 100..104 {
        assert_eq!(read(&assets, number).unwrap(), format!("new {number}"));
    }
}

#[test]
fn an_open_reader_outlives_the_replacement_of_its_mod() {
    let _turn = take_turn();
    let mods = mods(MANY);
    let assets = mount(mods.path());
    let readers = [100, 101].map(|number| (number, assets.open(&number.to_string()).unwrap()));
    assert_all_old(&assets, 102..MANY);
    for (number, reader) in readers {
        mods.rename(&file_name(number), "old.bak");
        mods.write(&file_name(number), archive(number, "new"));
        assets.refresh().unwrap();
        assert_eq!(std::io::read_to_string(reader).unwrap(), format!("old {number}"));
        mods.remove("old.bak");
    }
}

/// Skips the first byte of a file, so that its checksum cannot be checked.
fn read_part(reader: &mut AssetReader) -> std::io::Result<String> {
    let mut text = String::new();
    reader.seek(SeekFrom::Start(1))?;
    reader.read_to_string(&mut text).map(|_| text)
}

#[test]
fn an_open_mod_that_was_overwritten_never_gives_a_part_of_the_new_one() {
    let _turn = take_turn();
    let mods = mods(MANY);
    let assets = mount(mods.path());
    // The first two are always open, and the others are kept open by their readers.
    for number in [0, 1, 100, 101] {
        let open = || assets.open(&number.to_string()).unwrap();
        let mut earlier = open();
        assert_eq!(read_part(&mut open()).unwrap(), format!("ld {number}"));

        let path = mods.join(&file_name(number));
        let modified = fs::metadata(&path).unwrap().modified().unwrap();
        fs::write(&path, archive(number, &format!("new {number}"))).unwrap();
        // Only Unix has a time of change that still shows the write.
        if cfg!(unix) {
            set_modified(&path, modified);
        }
        for reader in [&mut earlier, &mut open()] {
            let error = read_part(reader).unwrap_err();
            assert_mentions(error, &[&file_name(number), "overwritten"]);
        }
    }
    assets.refresh().unwrap();
    for number in [0, 1, 100, 101] {
        let mut reader = assets.open(&number.to_string()).unwrap();
        assert_eq!(read_part(&mut reader).unwrap(), format!("ew {number}"));
    }
}

#[test]
fn a_reader_that_has_checked_its_file_once_still_notices_an_overwrite() {
    // The file is too large for the reader's buffer, so that it is really read twice.
    let (home, mut bytes) = (Tree::empty(), vec![0; 90_000]);
    let path = home.write("0.pak", archive(0, &"old".repeat(30_000)));
    let mut reader = PakFile::open(&path).unwrap().open_file("0").unwrap();
    reader.read_exact(&mut bytes).unwrap();
    fs::write(&path, archive(0, &"new".repeat(30_000))).unwrap();
    reader.rewind().unwrap();
    assert_mentions(reader.read_exact(&mut bytes).unwrap_err(), &["0.pak", "overwritten"]);
}

#[test]
fn an_open_mod_that_was_touched_or_edited_still_gives_parts_of_its_files() {
    let _turn = take_turn();
    let mods = mods(2);
    let assets = mount(mods.path());
    edit_and_touch(&mods, 0, 1);
    for number in 0..2 {
        let mut reader = assets.open(&number.to_string()).unwrap();
        assert_eq!(read_part(&mut reader).unwrap(), format!("ld {number}"));
    }
}

#[test]
#[cfg_attr(windows, ignore = "Wine gives an edited file a new time of creation")]
fn a_closed_mod_that_was_touched_or_edited_still_reads_as_it_was_mounted() {
    let _turn = take_turn();
    let mods = mods(MANY);
    let assets = mount(mods.path());
    edit_and_touch(&mods, 100, 101);
    assert_all_old(&assets, 100..102);
}

#[test]
fn a_pack_that_the_program_opens_itself_is_never_closed() {
    let _turn = take_turn();
    let mods = mods(MANY);
    let assets = mount(mods.path());
    let pack = PakFile::open(mods.join(&file_name(0))).unwrap();
    assert_all_old(&assets, 0..MANY);
    mods.remove(&file_name(0));
    assert_eq!(pack.read("0").unwrap(), b"old 0");
}
