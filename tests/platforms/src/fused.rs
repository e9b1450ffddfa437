//! Reads the pack that is fused to it. Each argument is one step:
//!
//! | Step | Does |
//! |---|---|
//! | `mount`, `mount-optional` | builds the resolver |
//! | `refresh` | refreshes it |
//! | `wait` | prints an empty line, and waits for its input to be closed |
//! | `exe-dir` | prints the folder that it is in |
//! | `path:NAME` | prints the file, by way of a real path |
//! | any other | prints the file of that name |

use std::error::Error;
use std::{env, fs, io};

use bstpak::{Mount, Resolver, ResourceManager};

fn main() -> Result<(), Box<dyn Error>> {
    let mut assets = Resolver::builder().build()?;
    for step in env::args().skip(1) {
        match &*step {
            "mount" | "mount-optional" => {
                assets = Resolver::builder()
                    .mount(Mount::files([("level", "built in")]))
                    .mount(Mount::fused().optional(step != "mount"))
                    .build()?;
            }
            "refresh" => assets.refresh()?,
            "exe-dir" => print!("{}", bstpak::exe_dir()?.display()),
            "wait" => {
                println!();
                io::read_to_string(io::stdin())?;
            }
            name => match name.strip_prefix("path:") {
                Some(name) => {
                    let resources = ResourceManager::new(assets.clone());
                    print!("{}", fs::read_to_string(resources.request_file(name)?.path())?);
                }
                None => drop(io::copy(&mut assets.open(name)?, &mut io::stdout())?),
            },
        }
    }
    Ok(())
}
