//! The game's own spelling of a name that a mod spells in another case.
//!
//! Files refer to each other, and programs compare names, in the spelling of the lowest layer.

use std::collections::HashMap;

use pak_base::error::Result;
use pak_base::name;

use super::Stack;
use crate::layer::RowKind;

pub(crate) struct Respeller<'a> {
    stack: &'a Stack,
    /// By folded folder and then by folded segment. `None` where one layer has two spellings,
    /// which are then two files.
    folders: HashMap<String, HashMap<String, Option<String>>>,
}

impl<'a> Respeller<'a> {
    pub fn new(stack: &'a Stack) -> Self {
        Self { stack, folders: HashMap::new() }
    }

    /// `name` with each segment as the lowest layer that has it spells it.
    pub fn respell(&mut self, name: &str) -> Result<String> {
        if !self.stack.ignore_case {
            return Ok(name.to_owned());
        }
        let mut spelled = String::new();
        for segment in name::segments(name) {
            let folder = name::fold_case(&spelled);
            if !self.folders.contains_key(&folder) {
                self.folders.insert(folder.clone(), self.spellings_in(&spelled)?);
            }
            let own = self.folders[&folder].get(&name::fold_case(segment));
            spelled = name::join(&spelled, own.and_then(Option::as_deref).unwrap_or(segment));
        }
        Ok(spelled)
    }

    fn spellings_in(&self, folder: &str) -> Result<HashMap<String, Option<String>>> {
        let mut lowest = HashMap::new();
        for layer in &self.stack.layers {
            let mut own = HashMap::new();
            for row in layer.children(folder)?.iter().filter(|row| row.kind != RowKind::Removal) {
                let base = name::base(&row.name);
                let spelling = own.entry(name::fold_case(base)).or_insert(Some(base.to_owned()));
                spelling.take_if(|earlier| earlier != base);
            }
            own.retain(|folded, _| lowest.get(folded) != Some(&None));
            lowest.extend(own);
        }
        Ok(lowest)
    }
}
