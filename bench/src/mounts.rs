//! A hit among many mounted packs, beside a hit in one pack that holds the same files.

use std::fs;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use bstpak::{Editor, Listing, Mount, Packer, Resolver};

use crate::Result;
use crate::measure::{Cost, medians, settle};
use crate::report::Table;
use crate::trees::{Shape, Tree};

const PACKS: usize = 200;
/// The files are small, so that copying them does not hide the cost of finding them.
const SHAPE: Shape = Shape { name: "mounts", files: 50 * PACKS, mean_size: 200 };

/// Gives the size of the file with a name.
type Hit = fn(&Resolver, &str) -> u64;
const HITS: [(&str, Hit); 2] = [
    ("`metadata`, ns", |assets, name| assets.metadata(name).unwrap().size()),
    ("`read`, ns", |assets, name| assets.read(name).unwrap().len() as u64),
];

pub fn compare(work: &Path, runs: usize) -> Result {
    let tree = Tree::generate(&SHAPE, work)?;
    let [whole, mods, removing, patched] =
        ["whole.pak", "mods", "removing", "patched"].map(|name| work.join(name));
    Packer::new(&tree.root).write_to(&whole)?;
    split(&tree, &mods, false)?;
    split(&tree, &removing, true)?;
    write_patches(&mods, &patched)?;
    settle();

    let mut table = Table::new(["one pack", "200 packs"]);
    let cases = [
        ("plain", false, vec![Mount::each_in(&mods)]),
        ("`ignore_case`", true, vec![Mount::each_in(&mods)]),
        ("`removals`", false, vec![Mount::each_in(&removing).removals(true)]),
        ("patches", false, vec![Mount::path(mods.join("000.pak")), Mount::patches_in(&patched)]),
    ];
    for (case, ignore_case, mounts) in cases {
        let builder = Resolver::builder().ignore_case(ignore_case);
        let one = builder.clone().mount(Mount::path(&whole));
        let many = mounts.into_iter().fold(builder, |all, mount| all.mount(mount));
        let resolvers = [one.build()?, many.build()?];
        for (measure, hit) in HITS {
            // These runs are short, so more are affordable.
            let costs = medians::<2>(10 * runs, |contestant| {
                let (assets, start) = (black_box(&resolvers[contestant]), Instant::now());
                assert_eq!(
                    tree.files.iter().map(|name| hit(assets, name)).sum::<u64>(),
                    tree.bytes
                );
                Ok(Cost { seconds: start.elapsed().as_secs_f64(), peak_mib: 0.0 })
            })?;
            table.push(measure, case, costs.map(for_each_name));
        }
        let costs = medians::<2>(10 * runs, |contestant| {
            let start = Instant::now();
            assert_eq!(resolvers[contestant].files()?.len(), SHAPE.files);
            Ok(Cost { seconds: start.elapsed().as_secs_f64(), peak_mib: 0.0 })
        })?;
        table.push("`files`, ns for each", case, costs.map(for_each_name));
    }
    table.print("A hit among many mounts", "200 ÷ one");
    Ok(())
}

fn for_each_name(cost: Cost) -> f64 {
    cost.seconds * 1e9 / SHAPE.files as f64
}

/// Writes a chain of patches that leads from the first pack in `packs` to all of them together.
fn write_patches(packs: &Path, folder: &Path) -> Result {
    fs::create_dir_all(folder)?;
    let pack = |number: usize| format!("{number:03}.pak");
    let mut version = Resolver::builder().mount(Mount::path(packs.join(pack(0))));
    let mut old = Listing::new(&version.clone().build()?)?;
    for number in 1..PACKS {
        version = version.mount(Mount::path(packs.join(pack(number))));
        let new = Listing::new(&version.clone().build()?)?;
        let mut patch = Editor::create(folder.join(pack(number)))?;
        patch.add_patch(&old, &new)?;
        patch.commit()?;
        old = new;
    }
    Ok(())
}

/// Deals the files out to packs in `folder`, so that each has some from all over the tree. With
/// `removals`, every tenth also removes a name.
fn split(tree: &Tree, folder: &Path, removals: bool) -> Result {
    fs::create_dir_all(folder)?;
    let draft = folder.with_extension("draft");
    for (number, names) in tree.files.chunks(SHAPE.files / PACKS).enumerate() {
        for name in names {
            let path = draft.join(name);
            fs::create_dir_all(path.parent().expect("a file has a folder"))?;
            fs::hard_link(tree.root.join(name), path)?;
        }
        if removals && number % 10 == 0 {
            fs::write(draft.join(format!(".wh.gone-{number}.bin")), "")?;
        }
        Packer::new(&draft).write_to(folder.join(format!("{number:03}.pak")))?;
        fs::remove_dir_all(&draft)?;
    }
    Ok(())
}
