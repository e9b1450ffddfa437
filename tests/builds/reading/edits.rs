//! A program that changes its own asset folder, and looks at each change through every call.

use std::fs;

use bstpak::{EmbeddedPak, ErrorKind, include_pak};

static ASSETS: EmbeddedPak = include_pak!("assets", include = ["*.sql"]);

macro_rules! expect {
    ($assets:expr, $files:expr) => {{
        let (assets, files): (_, &[(&str, &str)]) = (&$assets, &$files);
        let names: Vec<_> = files.iter().map(|file| file.0).collect();
        let read: Vec<_> = assets.iter().map(Result::unwrap).collect();
        assert_eq!(Vec::from_iter(read.iter().map(|it| (it.name(), it.as_str().unwrap()))), files);
        assert_eq!(assets.glob("*")?, names);
        assert_eq!(Vec::from_iter(assets.read_dir("")?.iter().map(|it| it.name())), names);
        for name in ["10_c.sql", "2_b.sql", "3_new.sql"] {
            let text = files.iter().find(|file| file.0 == name).map(|file| file.1);
            let found = assets.read_text(name);
            assert_eq!(found.as_deref().map_err(|it| it.kind()), text.ok_or(ErrorKind::NotFound));
            assert_eq!(assets.metadata(name).ok().map(|it| it.size() as usize), text.map(str::len));
            assert_eq!(assets.open(name).is_ok(), text.is_some());
        }
    }};
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let resolver = ASSETS.with_overrides("absent");
    let expect = |files: &[(&str, &str)]| {
        expect!(ASSETS, files);
        expect!(resolver, files);
        assert!(ASSETS.names().eq(files.iter().map(|file| file.0)));
        assert_eq!(resolver.read_all(files[0].0)?.len(), 1);
        bstpak::Result::<()>::Ok(())
    };
    let built = [("10_c.sql", "ten"), ("2_b.sql", "two")];
    let edited = [("2_b.sql", "edited"), ("3_new.sql", "new")];
    expect(&built)?;

    fs::remove_file("assets/10_c.sql")?;
    fs::write("assets/2_b.sql", "edited")?;
    fs::write("assets/3_new.sql", "new")?;
    expect(&edited)?;

    fs::rename("assets", "away")?;
    expect(&built)?;
    fs::rename("away", "assets")?;
    expect(&edited)?;

    // Files are read one at a time, so one that is deleted meanwhile is skipped.
    let mut files = ASSETS.iter();
    fs::remove_file("assets/2_b.sql")?;
    fs::write("assets/3_new.sql", "newer")?;
    assert_eq!(*files.next().unwrap()?, *b"newer");
    print!("ok");
    Ok(())
}
