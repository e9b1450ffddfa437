//! Random histories of upgrades, downgrades, a user's changes and faults, held to a model.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;
use std::{fs, io};

use fastrand::Rng;
use test_support::Tree;

use super::InstallReport;
use crate::extract::faults::HOOK;
use crate::{Packer, Pak, Result};

/// Each is a file in some versions, and a folder or absent in others.
const NAMES: [&str; 9] = ["a", "a.txt", "a/b", "a/b/c", "a/d", "e", "e/f", "e/g/h", "i"];
const RECORD: &str = ".bstpak-installed";
/// What stands for the contents of a symbolic link.
const LINK: &str = "link";

/// The text of each file. An empty folder's name ends in `/`.
type Files = BTreeMap<String, String>;

/// Whether two names are the same, or one lies in the other.
fn overlap(a: &str, b: &str) -> bool {
    a.split_terminator('/').zip(b.split_terminator('/')).all(|(a, b)| a == b)
}

struct Version {
    files: Files,
    archive: Vec<u8>,
}

impl Version {
    fn random(rng: &mut Rng) -> Self {
        let (mut files, tree) = (Files::new(), Tree::empty());
        for _ in 0..6 {
            let name = NAMES[rng.usize(..NAMES.len())];
            if !files.keys().any(|other| overlap(other, name)) {
                let (name, text) = match rng.u8(..7) {
                    0 => (format!("{name}/"), String::new()),
                    edition => (name.to_owned(), format!("ours {:04}", edition % 3)),
                };
                tree.write(&name, &text);
                files.insert(name, text);
            }
        }
        files.insert("z".to_owned(), "ours 0000".to_owned());
        tree.write("z", &files["z"]);
        Self { files, archive: Packer::new(tree.path()).into_vec().unwrap() }
    }

    /// Installs it, and calls `hook` before each change to the disk.
    fn install(
        &self,
        root: &Path,
        hook: impl FnMut() -> io::Result<()> + 'static,
    ) -> Result<InstallReport> {
        HOOK.set(Some(Box::new(hook)));
        let outcome = Pak::from_bytes(&self.archive).unwrap().extractor().install_to(root);
        HOOK.set(None);
        outcome
    }
}

fn read_tree(root: &Path) -> Files {
    let (mut files, mut folders) = (Files::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        let entries = Vec::from_iter(fs::read_dir(root.join(&folder)).unwrap().map(Result::unwrap));
        if entries.is_empty() && !folder.is_empty() {
            files.insert(folder.clone(), String::new());
        }
        for entry in entries {
            let name = format!("{folder}{}", entry.file_name().to_str().unwrap());
            if entry.path().is_symlink() {
                files.insert(name, LINK.to_owned());
            } else if entry.path().is_dir() {
                folders.push(name + "/");
            } else {
                files.insert(name, fs::read_to_string(entry.path()).unwrap());
            }
        }
    }
    files
}

/// A folder that is installed to, and what the model knows of it.
struct World {
    folder: Tree,
    /// What the user's links lead to.
    outside: Tree,
    /// All that the user has written and not deleted.
    theirs: Files,
    /// Each name and text that any run has tried to install.
    offered: BTreeSet<(String, String)>,
    rng: Rng,
}

impl World {
    fn put(&self, name: &str, text: &str) {
        #[cfg(unix)]
        if text == LINK {
            return self.folder.link(name, self.outside.path());
        }
        self.folder.write(name, text);
    }

    /// A text that no one has written before. It is as long as ours, so sizes cannot tell.
    fn new_text(&mut self) -> String {
        format!("user {}", String::from_iter((0..4).map(|_| self.rng.alphanumeric())))
    }

    /// The user deletes whatever is at a name, and mostly puts a file or a link there.
    fn meddle(&mut self) {
        let name = NAMES[self.rng.usize(..NAMES.len())];
        for found in read_tree(self.folder.path()).keys().filter(|it| overlap(it, name)) {
            self.delete(found);
        }
        let text = match self.rng.u8(..5) {
            0 | 1 => return,
            2 if cfg!(unix) => LINK.to_owned(),
            _ => self.new_text(),
        };
        self.put(name, &text);
        self.theirs.insert(name.to_owned(), text);
    }

    /// Deletes something, with the folders that this empties.
    fn delete(&mut self, name: &str) {
        self.folder.remove(name);
        self.theirs.remove(name);
        for folder in Vec::from_iter(crate::name::folders_above(name)).into_iter().rev() {
            let _ = fs::remove_dir(self.folder.join(folder));
        }
    }

    /// Leaves the folder as it was at one point of a run, with its drafts and without its locks.
    fn kill(&mut self, version: &Version, mut points: u32) {
        let (root, left) = (self.folder.path().to_owned(), Rc::new(RefCell::new(None)));
        let slot = Rc::clone(&left);
        let snapshot = move || {
            if points == 0 {
                slot.borrow_mut().get_or_insert_with(|| read_tree(&root));
            }
            points = points.saturating_sub(1);
            Ok(())
        };
        version.install(self.folder.path(), snapshot).unwrap();
        if let Some(files) = left.take() {
            self.folder = Tree::empty();
            files.iter().for_each(|(name, text)| self.put(name, text));
        }
    }

    fn fill_disk(&mut self, version: &Version, mut points: u32) {
        let outcome = version.install(self.folder.path(), move || {
            points = points.checked_sub(1).ok_or(io::ErrorKind::StorageFull)?;
            Ok(())
        });
        match outcome {
            Ok(report) => self.check_complete(version, &report),
            Err(error) => assert_eq!(error.io_kind(), io::ErrorKind::StorageFull),
        }
    }

    /// The user saves a file in the middle of a run.
    fn save_during(&mut self, version: &Version, points: u32) {
        // It is mostly one that exists, which the run may be about to replace or remove.
        let present = NAMES.into_iter().filter(|name| self.folder.join(name).is_file());
        let any = NAMES[self.rng.usize(..NAMES.len())];
        let names = Vec::from_iter(present.chain([any]));
        let (name, text) = (names[self.rng.usize(..names.len())], self.new_text());
        let (path, bytes, mut passed) = (self.folder.join(name), text.clone(), 0);
        if self.theirs.iter().any(|(other, text)| text == LINK && overlap(other, name)) {
            return;
        }
        let is_saved = Rc::new(RefCell::new(false));
        let slot = Rc::clone(&is_saved);
        let outcome = version.install(self.folder.path(), move || {
            *slot.borrow_mut() |= passed == points && fs::write(&path, &bytes).is_ok();
            passed += 1;
            Ok(())
        });
        if is_saved.take() {
            self.theirs.insert(name.to_owned(), text);
        }
        // Only where a folder is created under its own name can the user's file stop the run.
        assert!(outcome.is_ok() || !cfg!(unix), "{outcome:?}");
    }

    /// After the record is damaged, no file that is there may be replaced or removed.
    fn damage_record(&mut self, version: &Version) {
        self.complete(version);
        let mut record = self.folder.read(RECORD);
        let at = self.rng.usize(..record.len());
        match self.rng.bool() {
            true => record.truncate(at),
            false => record[at] ^= 1,
        }
        self.folder.write(RECORD, record);
        let (before, next) = (read_tree(self.folder.path()), Version::random(&mut self.rng));
        next.install(self.folder.path(), || Ok(())).unwrap();
        let after = read_tree(self.folder.path());
        for (name, text) in before.iter().filter(|(name, _)| *name != RECORD) {
            assert!(name.ends_with('/') || after[name] == *text, "{name}");
            // The user clears away what nothing will now remove.
            if !self.theirs.contains_key(name) && after.contains_key(name) {
                self.delete(name);
            }
        }
        self.offered.extend(next.files);
    }

    fn complete(&mut self, version: &Version) {
        let report = version.install(self.folder.path(), || Ok(())).unwrap();
        self.check_complete(version, &report);
    }

    /// The folder has the user's files, each of ours that they leave room for, and nothing else.
    fn check_complete(&self, version: &Version, report: &InstallReport) {
        let is_in_way = |name: &str| self.theirs.keys().any(|theirs| overlap(theirs, name));
        let mut expected = self.theirs.clone();
        for (name, text) in &version.files {
            if !is_in_way(name) {
                expected.insert(name.clone(), text.clone());
            } else if !name.ends_with('/') && !self.offered.contains(&(name.clone(), text.clone()))
            {
                assert!(report.kept().contains(name), "{name} is not in {report:?}");
            }
        }
        assert!(report.kept().iter().all(|name| is_in_way(name)), "{report:?}");
        let mut found = read_tree(self.folder.path());
        found.remove(RECORD);
        assert_eq!(found, expected);

        let again = version.install(self.folder.path(), || panic!("nothing differs")).unwrap();
        assert!(again.written().is_empty() && again.removed().is_empty());
        assert_eq!(again.kept(), report.kept());
    }

    /// Whatever has happened, the user's files are there, and none of ours is short.
    fn check_nothing_lost(&self) {
        let found = read_tree(self.folder.path());
        for (name, text) in &self.theirs {
            assert_eq!(found.get(name), Some(text), "{name}");
        }
        for (name, text) in found.into_iter().filter(|(name, _)| !self.theirs.contains_key(name)) {
            let is_file = !name.ends_with('/') && !name.contains(".bstpak-");
            assert!(!is_file || self.offered.contains(&(name.clone(), text)), "{name}");
        }
        assert_eq!(read_tree(self.outside.path()).len(), 1);
    }
}

#[test]
fn no_history_loses_a_byte_and_the_next_run_completes_each() {
    // Files are many times slower on Windows.
    for seed in 0..if cfg!(windows) { 8 } else { 40 } {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let versions = [(); 3].map(|()| Version::random(&mut rng));
        let mut world = World {
            folder: Tree::empty(),
            outside: Tree::new(&[("b", "ours 0000")]),
            theirs: Files::new(),
            offered: BTreeSet::new(),
            rng: rng.fork(),
        };
        for _ in 0..16 {
            let (version, points) = (&versions[rng.usize(..3)], rng.u32(..16));
            match rng.u8(..14) {
                0..=2 => {
                    world.meddle();
                    continue;
                }
                3..=5 => world.kill(version, points),
                6 | 7 => world.fill_disk(version, points),
                8..=10 => world.save_during(version, points / 4),
                11 => world.damage_record(version),
                _ => world.complete(version),
            }
            world.offered.extend(version.files.clone());
            world.check_nothing_lost();
        }
        world.complete(&versions[0]);
    }
}
