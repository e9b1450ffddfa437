//! One module for each verb.

mod add;
mod cat;
mod compact;
mod completions;
mod create;
mod diff;
mod extract;
mod fuse;
mod info;
mod list;
mod merge;
mod patch;
mod remove;
mod rename;
mod verify;

use crate::failure::Result;

#[derive(Debug, clap::Subcommand)]
pub enum Verb {
    Create(create::Create),
    List(list::List),
    Cat(cat::Cat),
    Extract(extract::Extract),
    Add(add::Add),
    Remove(remove::Remove),
    Rename(rename::Rename),
    Compact(compact::Compact),
    Verify(verify::Verify),
    Info(info::Info),
    Diff(diff::Diff),
    Patch(patch::Patch),
    Merge(merge::Merge),
    Fuse(fuse::Fuse),
    Completions(completions::Completions),
}

impl Verb {
    pub fn run(self) -> Result {
        match self {
            Self::Create(verb) => verb.run(),
            Self::List(verb) => verb.run(),
            Self::Cat(verb) => verb.run(),
            Self::Extract(verb) => verb.run(),
            Self::Add(verb) => verb.run(),
            Self::Remove(verb) => verb.run(),
            Self::Rename(verb) => verb.run(),
            Self::Compact(verb) => verb.run(),
            Self::Verify(verb) => verb.run(),
            Self::Info(verb) => verb.run(),
            Self::Diff(verb) => verb.run(),
            Self::Patch(verb) => verb.run(),
            Self::Merge(verb) => verb.run(),
            Self::Fuse(verb) => verb.run(),
            Self::Completions(verb) => verb.run(),
        }
    }
}
