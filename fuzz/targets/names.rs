//! The name rules against a plain statement of them, and patterns and suggestions on any text.

#![no_main]

use std::path::{Component, Path};

use pak_base::error::quoted;
use pak_base::name::suggestion;
use pak_core::Pattern;
use pak_core::name::{normalize, to_path};
use unicode_normalization::UnicodeNormalization;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (pattern, typed) = text.split_once('\n').unwrap_or(("*", text));
    assert!(!quoted(text).contains(char::is_control));

    let name = normalize(typed).ok();
    assert_eq!(name.as_deref(), model(typed).as_deref());
    if let Ok(path) = to_path(Path::new("root"), typed) {
        assert!(path.components().all(|part| matches!(part, Component::Normal(_))));
    }
    if let Ok(joined) = pak_core::join_name(pattern, typed) {
        assert_eq!(model(&joined).as_ref(), Some(&joined), "a reference gives a stored name");
    }
    let Some(name) = name.filter(|name| !name.is_empty()) else { return };
    assert_eq!(normalize(&name).unwrap(), name);
    assert!(!suggestion(&name, &[pattern, &name]).is_empty());
    if let Some(pattern) = Pattern::new(pattern).ok().filter(|pattern| pattern.covers(&name)) {
        assert!(pattern.covers(&format!("{name}/inside")), "a folder covers its contents");
    }
    if !name.contains(['*', '?', '[', '{']) {
        assert!(Pattern::new(&format!("/{name}")).unwrap().covers(&name));
    }
});

fn model(typed: &str) -> Option<String> {
    let slashed = typed.replace('\\', "/");
    let segments: Vec<_> = slashed.split('/').filter(|s| !s.is_empty() && *s != ".").collect();
    let name: String = segments.join("/").nfc().collect();
    let valid = typed.len() <= 4096
        && name.len() <= 1024
        && !segments.contains(&"..")
        && !name.contains(|c: char| c.is_ascii_control());
    valid.then_some(name)
}
