//! Kinds of resource, and how a kind tells files of the same name apart.

use std::fmt;
use std::sync::Arc;

use crate::resolve::{Equality, Found, Resolver, Search, Stack};
use pak_base::error::{Error, Result, Searched};
use pak_base::name;

/// What a file is for. A [`ResourceManager`](super::ResourceManager) knows each kind by its
/// extensions and its conventional folders, and never looks inside a file.
///
/// The lists below will not change, since a new entry could make a name ambiguous.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ResourceKind {
    /// `tga png jpg jpeg bmp dds ktx ktx2 webp hdr exr`, in `textures` or `images`.
    Texture,
    /// `obj gltf glb fbx dae ply mesh`, in `meshes` or `models`.
    Mesh,
    /// `xml material mtl`, in `materials`.
    Material,
    /// `wav ogg flac mp3 opus`, in `sounds` or `sfx`.
    Sound,
    /// `ogg mp3 flac opus wav mod xm it s3m mid`, in `music`.
    Music,
}

impl ResourceKind {
    /// Every kind.
    pub const ALL: &[Self] = &[Self::Texture, Self::Mesh, Self::Material, Self::Sound, Self::Music];

    fn default_extensions_and_folders(self) -> (&'static str, &'static str) {
        match self {
            Self::Texture => ("tga png jpg jpeg bmp dds ktx ktx2 webp hdr exr", "textures images"),
            Self::Mesh => ("obj gltf glb fbx dae ply mesh", "meshes models"),
            Self::Material => ("xml material mtl", "materials"),
            Self::Sound => ("wav ogg flac mp3 opus", "sounds sfx"),
            Self::Music => ("ogg mp3 flac opus wav mod xm it s3m mid", "music"),
        }
    }
}

impl fmt::Display for ResourceKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Texture => "texture",
            Self::Mesh => "mesh",
            Self::Material => "material",
            Self::Sound => "sound",
            Self::Music => "music",
        })
    }
}

/// How one kind is recognised. Everything has its case folded.
#[derive(Clone)]
pub(super) struct Convention {
    pub extensions: Vec<String>,
    pub folders: Vec<String>,
}

/// The convention of each kind, in the order of [`ResourceKind::ALL`].
#[derive(Clone)]
pub(super) struct Conventions(Arc<Vec<Convention>>);

/// Whose folder a file is in, as one kind sees it.
#[derive(PartialEq)]
enum Home {
    Own,
    Nobodys,
    Anothers,
}

/// How a file fits a name, the best first.
enum Rank {
    FullName,
    InOwnFolder,
    FullNameLessExtension,
    Elsewhere,
}

pub(super) fn tidy_extension(typed: &str) -> String {
    name::fold_case(typed.trim_start_matches(['*', '.']))
}

pub(super) fn tidy_folder(typed: &str) -> String {
    name::fold_case(&name::segments(typed).collect::<Vec<_>>().join("/"))
}

impl Convention {
    /// `file` without its extension, if that is one of this kind's.
    fn stem<'a>(&self, file: &'a str) -> Option<&'a str> {
        // Each dot is tried, as an extension may have several parts, like `mesh.xml`.
        let is_listed = |&dot: &usize| self.extensions.contains(&name::fold_case(&file[dot + 1..]));
        file.match_indices('.').map(|(dot, _)| dot).find(is_listed).map(|dot| &file[..dot])
    }

    /// How deep in `file` the innermost folder of this kind ends, if it is a file of this kind.
    fn claim(&self, file: &str) -> Option<usize> {
        self.stem(file)?;
        let file = format!("/{}", name::fold_case(file));
        let end_of = |folder: &String| Some(file.rfind(&format!("/{folder}/"))? + folder.len());
        self.folders.iter().filter_map(end_of).max()
    }

    /// `file` as named from each top-level folder of this kind that holds it.
    fn relative_names<'a>(&self, file: &'a str) -> impl Iterator<Item = &'a str> {
        let is_listed = |&end: &usize| self.folders.contains(&name::fold_case(&file[..end]));
        file.match_indices('/').map(|(end, _)| end).filter(is_listed).map(|end| &file[end + 1..])
    }
}

impl Conventions {
    pub fn new() -> Self {
        let words = |text: &str| text.split(' ').map(str::to_owned).collect();
        let defaults = ResourceKind::ALL.iter().map(|kind| {
            let (extensions, folders) = kind.default_extensions_and_folders();
            Convention { extensions: words(extensions), folders: words(folders) }
        });
        Self(Arc::new(defaults.collect()))
    }

    pub fn of(&self, kind: ResourceKind) -> &Convention {
        &self.0[kind as usize]
    }

    pub fn of_mut(&mut self, kind: ResourceKind) -> &mut Convention {
        &mut Arc::make_mut(&mut self.0)[kind as usize]
    }

    pub fn includes(&self, kind: ResourceKind, file: &str) -> bool {
        self.of(kind).stem(file).is_some() && self.home(kind, file) != Home::Anothers
    }

    pub fn find(&self, resolver: &Resolver, kind: ResourceKind, name: &str) -> Result<Found> {
        let name = &*name::normalize(name)?;
        let base = name::fold_case(name::base(name));
        let mut bases: Vec<_> =
            self.of(kind).extensions.iter().map(|end| format!("{base}.{end}")).collect();
        bases.push(base);
        // An extension that is listed twice must not make a file clash with itself.
        bases.sort_unstable();
        bases.dedup();

        let rank = |file: &str, same| self.rank(kind, name, file, same).map(|rank| rank as u8);
        let stack = resolver.detached_stack();
        stack.search(&Search { name, bases: &bases, rank: &rank })?.ok_or_else(|| {
            Error::missing(name, Arc::new(Miss { kind, conventions: self.clone(), stack }))
        })
    }

    fn rank(&self, kind: ResourceKind, name: &str, file: &str, same: Equality) -> Option<Rank> {
        let convention = self.of(kind);
        let extension_len = file.len() - convention.stem(file)?.len();
        let is_named = |tail: &str| {
            let stem = tail.get(..tail.len().saturating_sub(extension_len));
            same(tail, name) || stem.is_some_and(|stem| same(stem, name))
        };
        if same(file, name) {
            return Some(Rank::FullName);
        }
        if is_named(file) {
            return Some(Rank::FullNameLessExtension);
        }
        if name.contains('/') {
            return convention.relative_names(file).any(is_named).then_some(Rank::InOwnFolder);
        }
        match is_named(name::base(file)).then(|| self.home(kind, file))? {
            Home::Own => Some(Rank::InOwnFolder),
            Home::Nobodys => Some(Rank::Elsewhere),
            Home::Anothers => None,
        }
    }

    fn home(&self, kind: ResourceKind, file: &str) -> Home {
        match self.0.iter().filter_map(|convention| convention.claim(file)).max() {
            None => Home::Nobodys,
            innermost if innermost == self.of(kind).claim(file) => Home::Own,
            Some(_) => Home::Anothers,
        }
    }
}

/// A search by kind that found nothing.
struct Miss {
    kind: ResourceKind,
    conventions: Conventions,
    stack: Arc<Stack>,
}

impl Searched for Miss {
    fn explain(&self, name: &str, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let convention = self.conventions.of(self.kind);
        write!(out, " as a {} file ({})", self.kind, convention.extensions.join(", "))?;
        self.stack.explain_among(name, &|file| convention.stem(file).is_some(), out)
    }
}
