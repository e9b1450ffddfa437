//! One spelling for each name, where case is ignored.
//!
//! If the lowest layer has `maps/town.txt` and an override has `MAPS/Town.txt`, every listing says
//! `maps/town.txt`. The lowest layer decides, because the program and its own files use that
//! layer's spelling, and because it does not change as overrides come and go.

use std::collections::HashMap;

use pak_base::name;

/// How the layers spell some files and folders.
#[derive(Default)]
pub(super) struct Spellings {
    by_folded_name: HashMap<String, Spelling>,
    /// Whether any name is spelled in two ways. Usually none is, and then nothing is respelled.
    any_differ: bool,
}

struct Spelling {
    /// The name in the lowest layer that has it, and the position of that layer.
    name: String,
    position: usize,
    /// Whether one layer spells it in two ways. Those are then two items, and each keeps its name.
    has_twin: bool,
}

impl Spellings {
    /// Notes that the layer at `position` has `name`. Higher layers must be noted first.
    pub fn note(&mut self, name: &str, position: usize) {
        let first = || Spelling { name: name.to_owned(), position, has_twin: false };
        let known = self.by_folded_name.entry(name::fold_case(name)).or_insert_with(first);
        let differs = name != known.name;
        self.any_differ |= differs;
        known.has_twin |= differs && position == known.position;
        if position > known.position {
            (known.name, known.position) = (name.to_owned(), position);
        }
    }

    /// Notes that a layer has a name that `earlier` had too, each given with its layer's position.
    /// `folded` is what they share. Nothing is kept while all spell it alike, as they usually do.
    pub fn note_again(&mut self, folded: &str, earlier: (&str, usize), again: (&str, usize)) {
        if !self.by_folded_name.contains_key(folded) {
            if earlier.0 == again.0 {
                return;
            }
            self.note(earlier.0, earlier.1);
        }
        self.note(again.0, again.1);
    }

    /// `name` with each segment spelled as in the lowest layer that has it.
    pub fn apply(&self, name: String) -> String {
        let spelling = |name: &str| self.by_folded_name.get(&name::fold_case(name));
        if !self.any_differ || spelling(&name).is_some_and(|it| it.has_twin) {
            return name;
        }
        let mut respelled = String::new();
        for prefix in name::folders_above(&name).chain([name.as_str()]) {
            let lowest = spelling(prefix).filter(|it| !it.has_twin).map_or(prefix, |it| &it.name);
            respelled = name::join(&respelled, name::base(lowest));
        }
        respelled
    }
}
